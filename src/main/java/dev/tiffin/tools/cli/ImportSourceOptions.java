package dev.tiffin.tools.cli;

import dev.tiffin.imports.sources.S3Files;
import dev.tiffin.imports.sources.SourcePaths;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.json.Json;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that say where an import's parts are. Credentials are never options, since others can read those. */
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

    @Option(
            names = "--s3-region",
            paramLabel = "REGION",
            defaultValue = "${env:AWS_REGION:-${env:AWS_DEFAULT_REGION}}",
            description = "The bucket's region. Default: AWS_REGION.")
    private @Nullable String s3Region;

    @Option(names = "--s3-endpoint", paramLabel = "URL", description = "An S3 server other than Amazon's.")
    private @Nullable String s3Endpoint;

    int parallel() {
        return RequestField.root(Json.object().put("--parallel", parallel))
                .get("--parallel")
                .integer(1, MAX_PARALLEL);
    }

    SourcePaths open(ImportJobClient calls) {
        return new SourcePaths(
                paths, excluded, new S3Files.Options(s3Endpoint, s3Region, parallel(), calls::withRetries));
    }
}
