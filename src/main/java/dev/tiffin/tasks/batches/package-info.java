/**
 * Batches: sets of tasks with one callback. Each member's end goes through Kafka to a counter, which keeps the set of
 * ended members in the store, many to a write. Adding an end to that set twice, or in another order, changes nothing.
 */
@NullMarked
package dev.tiffin.tasks.batches;

import org.jspecify.annotations.NullMarked;
