/** The bridge's addresses for customers' documents. */
@NullMarked
package dev.tiffin.metadata.bridge;

import org.jspecify.annotations.NullMarked;
