/** The conventions that every route and bridge address shares: JSON, names, durations, limits and errors. */
@NullMarked
package dev.tiffin.wire;

import org.jspecify.annotations.NullMarked;
