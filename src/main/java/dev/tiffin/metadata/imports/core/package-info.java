/** Rows, jobs, their accounting and their pace. Nothing here waits, locks, reads a clock or does I/O. */
@NullMarked
package dev.tiffin.metadata.imports.core;

import org.jspecify.annotations.NullMarked;
