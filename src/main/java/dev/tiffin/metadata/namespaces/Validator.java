package dev.tiffin.metadata.namespaces;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tiffin.api.TiffinException;
import dev.tiffin.api.TiffinException.FieldError;
import dev.tiffin.metadata.core.Namespace;
import dev.tiffin.metadata.namespaces.core.Budget;
import dev.tiffin.metadata.namespaces.core.CompiledSchema;
import dev.tiffin.metadata.namespaces.core.Refusals;
import dev.tiffin.metadata.namespaces.core.Values;
import dev.tiffin.wire.Problems;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Checks documents: small ones at once on the caller's thread, and the rest in their namespace's lane. */
final class Validator {
    private static final int SMALL = 8 << 10;
    /** A batch yields its lane this often, so that a direct write doesn't wait behind a whole import request. */
    private static final long TURN_NANOS = Duration.ofMillis(20).toNanos();

    private record Version(String name, long incarnation, int version) {
        Version(Namespace namespace) {
            this(namespace.name(), namespace.incarnation(), namespace.version());
        }
    }

    private final Lanes lanes;
    private final MeterRegistry meters;
    private final Cache<Version, CompiledSchema> compiled = Caffeine.newBuilder()
            .maximumSize(2000)
            .expireAfterAccess(Duration.ofHours(1))
            .build();

    Validator(Lanes lanes, MeterRegistry meters) {
        this.meters = meters;
        this.lanes = lanes;
    }

    Future<List<Optional<TiffinException>>> validate(Namespace namespace, List<JsonNode> documents) {
        List<Optional<TiffinException>> verdicts = new ArrayList<>(documents.size());
        CompiledSchema schema = compiled.getIfPresent(new Version(namespace));
        if (schema != null) {
            checkSmall(namespace, schema, documents, verdicts);
        }
        return finish(namespace, documents, verdicts);
    }

    private static void checkSmall(
            Namespace namespace,
            CompiledSchema schema,
            List<JsonNode> documents,
            List<Optional<TiffinException>> verdicts) {
        Budget budget = Budgets.brief();
        long room = SMALL;
        try {
            for (JsonNode document : documents) {
                room -= Values.weight(document, room);
                if (room < 0) {
                    return;
                }
                verdicts.add(verdict(namespace, schema.check(document, budget)));
            }
        } catch (Budget.Spent e) {
            // The lane takes over from this document on.
        }
    }

    private Future<List<Optional<TiffinException>>> finish(
            Namespace namespace, List<JsonNode> documents, List<Optional<TiffinException>> verdicts) {
        if (verdicts.size() == documents.size()) {
            return Future.succeededFuture(verdicts);
        }
        return lanes.run(namespace.name(), () -> {
                    CompiledSchema schema = compiled.get(
                            new Version(namespace), key -> CompiledSchema.of(namespace.schema(), Budgets.forSchema()));
                    long start = System.nanoTime();
                    do {
                        verdicts.add(checkFully(namespace, schema, documents.get(verdicts.size())));
                    } while (verdicts.size() < documents.size() && System.nanoTime() - start < TURN_NANOS);
                    return verdicts;
                })
                .compose(sofar -> finish(namespace, documents, sofar));
    }

    private Optional<TiffinException> checkFully(Namespace namespace, CompiledSchema schema, JsonNode document) {
        try {
            return verdict(namespace, schema.check(document, Budgets.forDocument(document)));
        } catch (Budget.Spent e) {
            meters.counter("tiffin.schema.cutoffs", "namespace", namespace.name())
                    .increment();
            return Optional.of(Refusals.of(
                    422,
                    "the document could not be checked against " + title(namespace),
                    List.of(new FieldError(
                            "",
                            "takes too much work and was cut off; look in the schema for a pattern that backtracks"
                                    + " or a recursive anyOf, oneOf or allOf"))));
        }
    }

    private static Optional<TiffinException> verdict(Namespace namespace, List<FieldError> faults) {
        return faults.isEmpty()
                ? Optional.empty()
                : Optional.of(Refusals.of(422, "the document does not match " + title(namespace), faults));
    }

    private static String title(Namespace namespace) {
        return "version " + namespace.version() + " of the schema of " + Problems.quote(namespace.name());
    }
}
