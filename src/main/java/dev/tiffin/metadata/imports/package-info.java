/** Batch imports: rows go to Kafka as tasks, whose handler validates, writes and counts them. */
@NullMarked
package dev.tiffin.metadata.imports;

import org.jspecify.annotations.NullMarked;
