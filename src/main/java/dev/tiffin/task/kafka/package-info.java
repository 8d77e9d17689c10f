/** The task log on Kafka. */
@NullMarked
package dev.tiffin.task.kafka;

import org.jspecify.annotations.NullMarked;
