/** A small versioned key-value port, for all stored state but customers' documents. */
@NullMarked
package dev.tiffin.state;

import org.jspecify.annotations.NullMarked;
