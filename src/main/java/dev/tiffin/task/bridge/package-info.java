/** Submits and workers on the event bus bridge. */
@NullMarked
package dev.tiffin.task.bridge;

import org.jspecify.annotations.NullMarked;
