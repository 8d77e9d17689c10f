package dev.tiffin.imports.jobs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.documents.model.Namespace;
import dev.tiffin.documents.store.NamespaceLookup;
import dev.tiffin.imports.model.ImportRow;
import dev.tiffin.imports.model.ImportRow.Change;
import dev.tiffin.imports.model.ImportRow.Invalid;
import dev.tiffin.imports.model.RejectedRow;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.json.Problems;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** Checks rows against their namespaces' schemas. Safe on any thread. */
public final class RowSchemaChecker {
    private final NamespaceLookup namespaces;

    /** A row that may be written. */
    record ValidRow(long number, Change change, Namespace namespace) {}

    /** The rows by their numbers, in order. The checks of several namespaces add to these at once. */
    record CheckedRows(Map<Long, ValidRow> valid, Map<Long, RejectedRow> rejected) {
        void reject(long number, @Nullable String customerId, String cause) {
            Invalid shortened = Invalid.of(customerId, cause);
            rejected.put(number, new RejectedRow(number, shortened.customerId(), shortened.cause()));
        }
    }

    public RowSchemaChecker(NamespaceLookup namespaces) {
        this.namespaces = namespaces;
    }

    /** Fails, and rejects nothing, if the store can't say whether a namespace exists. A merge's rows are checked only once they are merged. */
    Future<CheckedRows> check(Map<Long, ImportRow> numbered, boolean merges) {
        CheckedRows checked = new CheckedRows(new ConcurrentSkipListMap<>(), new ConcurrentSkipListMap<>());
        Map<String, Map<Long, Change>> byNamespace = new HashMap<>();
        numbered.forEach((number, row) -> {
            if (row instanceof Change change) {
                byNamespace
                        .computeIfAbsent(change.namespace(), name -> new TreeMap<>())
                        .put(number, change);
            } else if (row instanceof Invalid invalid) {
                checked.reject(number, invalid.customerId(), invalid.cause());
            }
        });
        return Futures.mapBounded(
                        List.copyOf(byNamespace.entrySet()),
                        ImportJobs.MAX_PARALLEL_CALLS,
                        rows -> check(rows.getKey(), rows.getValue(), merges, checked))
                .map(checked);
    }

    private Future<Void> check(String name, Map<Long, Change> rows, boolean merges, CheckedRows into) {
        return Futures.attempt(() -> namespaces.require(name))
                .compose(found -> validate(found, rows, merges, into), failure -> {
                    TiffinException problem = Problems.of(failure);
                    if (problem.status() != 404) {
                        throw problem;
                    }
                    rows.forEach((number, row) -> into.reject(number, row.customerId(), problem.getMessage()));
                    return Future.succeededFuture();
                });
    }

    private Future<Void> validate(Namespace namespace, Map<Long, Change> rows, boolean merges, CheckedRows into) {
        List<JsonNode> documents = rows.values().stream()
                .map(Change::data)
                .filter(data -> data != null && !merges)
                .toList();
        return namespaces.validate(namespace, documents).compose(refusals -> {
            Iterator<Optional<TiffinException>> next = refusals.iterator();
            rows.forEach((number, row) -> {
                Optional<TiffinException> refusal = row.data() == null || merges ? Optional.empty() : next.next();
                refusal.ifPresentOrElse(
                        problem -> into.reject(number, row.customerId(), problem.getMessage()),
                        () -> into.valid.put(number, new ValidRow(number, row, namespace)));
            });
            return Future.succeededFuture();
        });
    }
}
