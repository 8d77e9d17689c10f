package dev.tiffin.tools.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tiffin.imports.model.ImportRow;
import dev.tiffin.imports.model.SourceDigest;
import dev.tiffin.imports.sources.NumberedPart;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import java.io.ByteArrayOutputStream;
import java.io.PrintWriter;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The calls of one import. Unless it says otherwise, each is tried again while the node is away or full.
 *
 * @param adviceOnGivingUp what the user should do if the node stays away
 */
record ImportJobClient(NodeHttpClient node, String job, CallRetries retries, String adviceOnGivingUp) {
    private static final int BATCH_BYTES = 2 << 20;

    /** Bounds those that are noted for a part, since a wrong column could give each row its own. */
    private static final int MAX_NAMESPACES = 100;

    PrintWriter err() {
        return retries.err();
    }

    /** Sends a part to the target in batches, and gives each one's answer. Returns the namespaces that its rows are for. */
    Set<String> send(
            NumberedPart part, SourceDigest source, int batchRows, RequestPath path, Consumer<JsonNode> answers) {
        Map<String, String> headers =
                Map.of("Content-Type", "application/x-ndjson", SourceDigest.HEADER, source.digest());
        ByteArrayOutputStream batch = new ByteArrayOutputStream();
        AtomicLong first = new AtomicLong(part.firstRow());
        Set<String> namespaces = new HashSet<>();
        part.read((entry, number) -> {
            if (entry.row() instanceof ImportRow.Change change && namespaces.size() < MAX_NAMESPACES) {
                namespaces.add(change.namespace());
            }
            batch.writeBytes(entry.row().line());
            batch.write('\n');
            if (number == part.lastRow() || number % batchRows == 0 || batch.size() >= BATCH_BYTES) {
                RequestPath numbered = path.with("first_row", first.getAndSet(number + 1));
                answers.accept(withRetries(() -> node.send("POST", numbered, batch.toByteArray(), headers)
                        .json()));
                batch.reset();
            }
        });
        return namespaces;
    }

    /** Its settings, or a missing node if there is no such namespace. */
    JsonNode namespace(String name) {
        return withRetries(() -> node.find(RequestPath.of("/v1/namespaces/*", name)))
                .map(NodeHttpClient.Answer::json)
                .orElse(Json.MAPPER.missingNode());
    }

    JsonNode finish(long rows) {
        return withRetries(() -> node.send(
                "POST",
                RequestPath.of("/v1/imports/*/finish", job),
                Json.object().put("rows", rows)));
    }

    /** Sent only once, so that a wrong address fails at once. {@code hold} is what the user has seen, if they said. */
    JsonNode approve(@Nullable String hold) {
        return node.send("POST", RequestPath.of("/v1/imports/*/approve", job).with("hold", hold), null);
    }

    /** Sent only once, so that a wrong address fails at once. */
    JsonNode undo() {
        return node.send("POST", RequestPath.of("/v1/imports/*/undo", job), null);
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
        return retries.run(call, last -> Problems.unavailable(last.getMessage() + ". " + adviceOnGivingUp, last));
    }
}
