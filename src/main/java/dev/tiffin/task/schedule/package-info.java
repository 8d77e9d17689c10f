/** Tasks that are submitted by the clock. */
@NullMarked
package dev.tiffin.task.schedule;

import org.jspecify.annotations.NullMarked;
