/** Starts a task's {@code then} or {@code on_dead} when it ends. */
@NullMarked
package dev.tiffin.tasks.chains;

import org.jspecify.annotations.NullMarked;
