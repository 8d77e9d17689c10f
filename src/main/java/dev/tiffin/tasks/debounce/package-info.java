/** What becomes of debounced tasks once they leave memory: their runs, their ends, and the store's record of those that wait. */
@NullMarked
package dev.tiffin.tasks.debounce;

import org.jspecify.annotations.NullMarked;
