/** Java handlers as workers. */
@NullMarked
package dev.tiffin.task.handlers;

import org.jspecify.annotations.NullMarked;
