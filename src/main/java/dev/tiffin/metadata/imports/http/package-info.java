/** The routes of imports. */
@NullMarked
package dev.tiffin.metadata.imports.http;

import org.jspecify.annotations.NullMarked;
