/** The copy of every customer's documents that outlives the store, and what keeps it current. */
@NullMarked
package dev.tiffin.metadata.fallback;

import org.jspecify.annotations.NullMarked;
