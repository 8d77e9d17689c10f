/** Metrics, traces and logs. It knows no feature. */
@NullMarked
package dev.tiffin.watch;

import org.jspecify.annotations.NullMarked;
