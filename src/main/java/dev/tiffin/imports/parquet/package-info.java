/** Reads Parquet's rows as JSON. Only the command loads it, so its libraries are optional. */
@NullMarked
package dev.tiffin.imports.parquet;

import org.jspecify.annotations.NullMarked;
