/** HTTP endpoints as workers. */
@NullMarked
package dev.tiffin.task.webhook;

import org.jspecify.annotations.NullMarked;
