package dev.tiffin.tools.cli;

import dev.tiffin.imports.sources.SourcePaths;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.json.Json;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that say where an import's parts are. */
final class ImportSourceOptions {
    /** So that the batches under way stay within what one node will hold. */
    private static final int MAX_PARALLEL = 16;

    @Parameters(
            paramLabel = "PATH",
            arity = "1..*",
            description = "A file, a folder, s3://BUCKET/PREFIX, or - for standard input.")
    List<String> paths;

    @Option(
            names = "--exclude",
            paramLabel = "PATTERN",
            description = "Files to leave out, such as '*.md'. May be repeated.")
    private List<String> excluded = new ArrayList<>();

    @Option(
            names = "--parallel",
            paramLabel = "PARTS",
            defaultValue = "4",
            description = "Parts to read at once. Default: ${DEFAULT-VALUE}.")
    private int parallel;

    @Mixin
    private S3AddressOptions s3;

    int parallel() {
        return RequestField.root(Json.object().put("--parallel", parallel))
                .get("--parallel")
                .integer(1, MAX_PARALLEL);
    }

    SourcePaths open(ImportJobClient calls) {
        return new SourcePaths(paths, excluded, s3.with(parallel(), calls::withRetries));
    }
}
