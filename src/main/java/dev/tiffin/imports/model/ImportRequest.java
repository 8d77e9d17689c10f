package dev.tiffin.imports.model;

import dev.tiffin.documents.model.ImportMode;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * What one batch says of its job. The job's first batch decides, and a later one may leave these out.
 *
 * @param by the sender's name
 */
public record ImportRequest(
        @Nullable ImportMode mode,
        @Nullable BigDecimal maxDeleted,
        @Nullable ExportTime asOf,
        String by,
        boolean dryRun) {}
