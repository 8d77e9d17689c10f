/** The HTTP server, its errors and its operational routes. It knows no feature. */
@NullMarked
package dev.tiffin.web;

import org.jspecify.annotations.NullMarked;
