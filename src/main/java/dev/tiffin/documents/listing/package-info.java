/** Lists a namespace's documents in pages, by a paced scan of the store. */
@NullMarked
package dev.tiffin.documents.listing;

import org.jspecify.annotations.NullMarked;
