/** Commands, wiring, and the order of start and stop. Only this and the entry point see every feature. */
@NullMarked
package dev.tiffin.app;

import org.jspecify.annotations.NullMarked;
