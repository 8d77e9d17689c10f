/** Keeps the versions of documents that writes have replaced. */
@NullMarked
package dev.tiffin.documents.history;

import org.jspecify.annotations.NullMarked;
