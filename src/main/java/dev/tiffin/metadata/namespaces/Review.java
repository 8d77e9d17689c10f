package dev.tiffin.metadata.namespaces;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.metadata.core.Namespace;
import dev.tiffin.metadata.namespaces.core.Compatibility;
import dev.tiffin.metadata.namespaces.core.CompiledSchema;
import dev.tiffin.metadata.namespaces.core.Reason;
import dev.tiffin.metadata.namespaces.core.Refusals;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Compares a new schema with each of a namespace's versions in turn. Used by one request. */
final class Review {
    /** Once there are more reasons than a refusal lists, further versions can add nothing. */
    private static final int ENOUGH = 21;

    private final Lanes lanes;
    private final CompiledSchema proposed;
    private final Map<Reason, List<Integer>> versions = new LinkedHashMap<>();
    private final long start = System.nanoTime();

    Review(Lanes lanes, CompiledSchema proposed) {
        this.lanes = lanes;
        this.proposed = proposed;
    }

    /** Fails with a 409 that gives the reasons. */
    Future<Void> against(History history, Namespace current) {
        return history.forEach(
                        current,
                        (version, schema) -> isSettled()
                                ? Future.succeededFuture()
                                : lanes.run(current.name(), () -> compare(schema.get()))
                                        .compose(reasons -> note(version, reasons)))
                .compose(done -> versions.isEmpty() ? Future.succeededFuture() : Future.failedFuture(refusal()));
    }

    /** The answer is a refusal, and more reasons aren't worth the wait. */
    private boolean isSettled() {
        return versions.size() >= ENOUGH
                || (!versions.isEmpty()
                        && System.nanoTime() - start > Duration.ofSeconds(2).toNanos());
    }

    private List<Reason> compare(JsonNode earlier) {
        return Compatibility.reasons(CompiledSchema.of(earlier, Budgets.forSchema()), proposed, Budgets.forSchema());
    }

    private Future<Void> note(int version, List<Reason> reasons) {
        reasons.forEach(reason ->
                versions.computeIfAbsent(reason, key -> new ArrayList<>()).add(version));
        return Future.succeededFuture();
    }

    private TiffinException refusal() {
        return Refusals.of(
                409,
                "the schema could refuse documents that an earlier version took (?force=true overrides)",
                versions.entrySet().stream()
                        .map(reason -> reason.getKey().error(reason.getValue()))
                        .toList());
    }
}
