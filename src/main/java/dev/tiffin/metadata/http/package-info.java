/** The routes of customers' documents. */
@NullMarked
package dev.tiffin.metadata.http;

import org.jspecify.annotations.NullMarked;
