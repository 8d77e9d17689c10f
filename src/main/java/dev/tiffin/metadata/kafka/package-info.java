/** The change feed on Kafka. */
@NullMarked
package dev.tiffin.metadata.kafka;

import org.jspecify.annotations.NullMarked;
