/** Customers' documents: the reader and writer verticles, the cache, and the ports that they need. */
@NullMarked
package dev.tiffin.metadata;

import org.jspecify.annotations.NullMarked;
