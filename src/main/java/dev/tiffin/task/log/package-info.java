/** What the task engine needs of the log that holds its work. */
@NullMarked
package dev.tiffin.task.log;

import org.jspecify.annotations.NullMarked;
