/** Namespaces, versions and write order. Nothing here waits, locks, reads a clock or does I/O. */
@NullMarked
package dev.tiffin.metadata.core;

import org.jspecify.annotations.NullMarked;
