/** The formats and the destinations of {@code tiffin export}. */
@NullMarked
package dev.tiffin.tools.export;

import org.jspecify.annotations.NullMarked;
