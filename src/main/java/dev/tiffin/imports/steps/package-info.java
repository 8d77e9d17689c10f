/** What a job does once its rows have been seen: its guard, a snapshot's deletes, and its undo. */
@NullMarked
package dev.tiffin.imports.steps;

import org.jspecify.annotations.NullMarked;
