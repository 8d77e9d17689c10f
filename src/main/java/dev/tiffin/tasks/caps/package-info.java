/** Counts what a queue's caps and group rates limit, and says what one owner of the queue leaves to the next. It is pure. */
@NullMarked
package dev.tiffin.tasks.caps;

import org.jspecify.annotations.NullMarked;
