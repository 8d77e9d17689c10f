package dev.tiffin.imports.parquet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A record as JSON, without its null fields.
 *
 * @param fault why the first value that JSON can't hold, such as NaN, is null here
 * @param decimals the numbers that decimal columns gave, which JSON spells as it does floats
 */
public record ParquetRow(ObjectNode fields, @Nullable String fault, Set<JsonNode> decimals) {}
