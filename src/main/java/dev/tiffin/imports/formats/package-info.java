/** Reads rows from CSV, JSON and Parquet files as people export them. The import route and the import command share it. */
@NullMarked
package dev.tiffin.imports.formats;

import org.jspecify.annotations.NullMarked;
