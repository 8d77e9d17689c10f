/** Shared clients and set-up for Kafka, DynamoDB and SQLite. Nothing here knows a feature. */
@NullMarked
package dev.tiffin.backend;

import org.jspecify.annotations.NullMarked;
