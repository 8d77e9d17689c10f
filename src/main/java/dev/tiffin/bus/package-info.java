/** Typed, local and bounded use of the Vert.x event bus. */
@NullMarked
package dev.tiffin.bus;

import org.jspecify.annotations.NullMarked;
