package dev.tiffin.imports.parquet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jspecify.annotations.Nullable;

/**
 * A record as JSON, without its null fields.
 *
 * @param fault why the first value that JSON can't hold, such as NaN, is null here
 */
public record ParquetRow(ObjectNode fields, @Nullable String fault) {}
