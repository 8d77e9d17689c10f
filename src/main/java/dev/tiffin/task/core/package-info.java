/** Offsets, key order, retries and delays. Events and the time, in epoch milliseconds, go in; decisions come out. */
@NullMarked
package dev.tiffin.task.core;

import org.jspecify.annotations.NullMarked;
