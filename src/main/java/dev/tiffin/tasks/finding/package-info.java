/** Lists the tasks that wait in Kafka, and cancels one or runs it now. */
@NullMarked
package dev.tiffin.tasks.finding;

import org.jspecify.annotations.NullMarked;
