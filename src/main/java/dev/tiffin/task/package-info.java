/** Queues and their tasks: the dispatcher and worker verticles, and the ports that they need. */
@NullMarked
package dev.tiffin.task;

import org.jspecify.annotations.NullMarked;
