package dev.tiffin.tools.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tiffin.imports.model.SourceDigest;
import dev.tiffin.imports.sources.NumberedPart;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import java.io.ByteArrayOutputStream;
import java.io.PrintWriter;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The calls of one import. Each may be repeated without harm, so each is tried again while the node is away or full. */
record ImportJobClient(NodeHttpClient node, String job, CallRetries retries) {
    private static final int BATCH_BYTES = 2 << 20;

    PrintWriter err() {
        return retries.err();
    }

    /** Sends a part to the target in batches, and gives each one's answer. */
    void send(NumberedPart part, SourceDigest source, int batchRows, RequestPath path, Consumer<JsonNode> answers) {
        Map<String, String> headers =
                Map.of("Content-Type", "application/x-ndjson", SourceDigest.HEADER, source.digest());
        ByteArrayOutputStream batch = new ByteArrayOutputStream();
        AtomicLong first = new AtomicLong(part.firstRow());
        part.read((entry, number) -> {
            batch.writeBytes(entry.row().line());
            batch.write('\n');
            if (number == part.lastRow() || number % batchRows == 0 || batch.size() >= BATCH_BYTES) {
                RequestPath numbered = path.with("first_row", first.getAndSet(number + 1));
                answers.accept(withRetries(() -> node.send("POST", numbered, batch.toByteArray(), headers)
                        .json()));
                batch.reset();
            }
        });
    }

    JsonNode finish(long rows) {
        return withRetries(() -> node.send(
                "POST",
                RequestPath.of("/v1/imports/*/finish", job),
                Json.object().put("rows", rows)));
    }

    JsonNode report() {
        return withRetries(() -> node.get(RequestPath.of("/v1/imports/*", job)));
    }

    /** The job's rejects in order, fetched a page at a time. */
    Iterator<JsonNode> rejects() {
        Function<@Nullable String, JsonNode> page = cursor -> withRetries(() -> node.get(
                RequestPath.of("/v1/imports/*/rejects", job).with("limit", 1000).with("cursor", cursor)));
        return Stream.iterate(
                        page.apply(null),
                        last -> !last.isMissingNode(),
                        last -> last.path("next").isTextual()
                                ? page.apply(last.path("next").asText())
                                : Json.MAPPER.missingNode())
                .flatMap(each -> each.path("items").valueStream())
                .iterator();
    }

    @CanIgnoreReturnValue
    <T> T withRetries(Supplier<T> call) {
        return retries.run(
                call,
                last -> Problems.unavailable(
                        last.getMessage() + ". To resume, run the same command with --job " + job, last));
    }
}
