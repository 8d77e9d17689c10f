/** Customers' documents in SQLite. */
@NullMarked
package dev.tiffin.metadata.sqlite;

import org.jspecify.annotations.NullMarked;
