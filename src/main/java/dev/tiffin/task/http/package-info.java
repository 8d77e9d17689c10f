/** The routes for queues, tasks and schedules. */
@NullMarked
package dev.tiffin.task.http;

import org.jspecify.annotations.NullMarked;
