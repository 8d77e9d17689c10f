package dev.tiffin.tools.cli;

import dev.tiffin.documents.model.ImportMode;
import dev.tiffin.documents.model.Shares;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say what an import's rows do, and what becomes of the documents that it doesn't name. */
final class ImportModeOptions {
    @Option(
            names = "--mode",
            paramLabel = "MODE",
            description = {
                "upsert (the default): a row replaces its document.",
                "merge: a row sets only the fields that it has.",
                "snapshot: as upsert, and the namespace's other documents are deleted."
            })
    ImportMode mode = ImportMode.UPSERT;

    @Option(
            names = "--max-deleted",
            paramLabel = "SHARE",
            description = "Holds a snapshot that would delete more of the namespace, from 0 to 1. Default: 0.1.")
    private @Nullable String maxDeleted;

    void check(CommandIo io) {
        if (maxDeleted == null) {
            return;
        }
        if (mode != ImportMode.SNAPSHOT) {
            throw io.usageError("--max-deleted needs --mode snapshot");
        }
        Shares.parse("--max-deleted", maxDeleted);
    }

    /** Where batches go. It names no mode for an upsert, which a node of an older release would refuse. */
    RequestPath route(@Nullable String namespace) {
        return RequestPath.of("/v1/imports")
                .with("mode", mode == ImportMode.UPSERT ? null : mode.word())
                .with("namespace", mode == ImportMode.SNAPSHOT ? namespace : null)
                .with("max_deleted", maxDeleted == null ? null : new BigDecimal(maxDeleted).toPlainString());
    }
}
