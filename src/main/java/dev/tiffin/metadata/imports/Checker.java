package dev.tiffin.metadata.imports;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.bus.Futures;
import dev.tiffin.metadata.Namespaces;
import dev.tiffin.metadata.core.Namespace;
import dev.tiffin.metadata.imports.core.Reject;
import dev.tiffin.metadata.imports.core.Row;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** Holds rows to their namespaces' schemas. Safe on any thread. */
public final class Checker {
    private final Namespaces namespaces;

    /** A row that may be written. */
    record Passed(long number, Row.Change row, Namespace namespace) {}

    record Checked(List<Passed> passed, List<Reject> rejects) {}

    public Checker(Namespaces namespaces) {
        this.namespaces = namespaces;
    }

    /** The rows that an import would reject, in order. */
    public Future<List<Reject>> rejects(Map<Long, Row> rows) {
        return check(rows).map(Checked::rejects);
    }

    /** Fails, and rejects nothing, if the store can't say whether a namespace exists. */
    Future<Checked> check(Map<Long, Row> rows) {
        List<Reject> rejects = new ArrayList<>();
        Map<String, Map<Long, Row.Change>> byNamespace = new HashMap<>();
        rows.forEach((number, row) -> {
            if (row instanceof Row.Change change) {
                byNamespace
                        .computeIfAbsent(change.namespace(), name -> new TreeMap<>())
                        .put(number, change);
            } else {
                rejects.add(Reject.of(number, (Row.Bad) row));
            }
        });
        return Futures.inTurns(
                        List.copyOf(byNamespace.entrySet()),
                        Shelf.AT_ONCE,
                        group -> check(group.getKey(), group.getValue()))
                .map(groups -> {
                    groups.forEach(group -> rejects.addAll(group.rejects()));
                    rejects.sort(Comparator.comparingLong(Reject::row));
                    return new Checked(
                            groups.stream()
                                    .flatMap(group -> group.passed().stream())
                                    .toList(),
                            rejects);
                });
    }

    private Future<Checked> check(String name, Map<Long, Row.Change> rows) {
        return Futures.attempt(() -> namespaces.require(name)).compose(found -> validate(found, rows), failure -> {
            TiffinException problem = Problems.of(failure);
            if (problem.status() != 404) {
                return Future.failedFuture(problem);
            }
            List<Reject> all = new ArrayList<>();
            rows.forEach((number, row) -> all.add(reject(number, row, problem)));
            return Future.succeededFuture(new Checked(List.of(), all));
        });
    }

    private Future<Checked> validate(Namespace namespace, Map<Long, Row.Change> rows) {
        List<JsonNode> documents = rows.values().stream()
                .map(Row.Change::data)
                .filter(Objects::nonNull)
                .toList();
        return namespaces.validate(namespace, documents).map(refusals -> {
            Checked checked = new Checked(new ArrayList<>(), new ArrayList<>());
            Iterator<Optional<TiffinException>> next = refusals.iterator();
            rows.forEach((number, row) -> {
                Optional<TiffinException> refusal = row.data() == null ? Optional.empty() : next.next();
                refusal.ifPresentOrElse(
                        problem -> checked.rejects().add(reject(number, row, problem)),
                        () -> checked.passed().add(new Passed(number, row, namespace)));
            });
            return checked;
        });
    }

    private static Reject reject(long number, Row.Change row, TiffinException problem) {
        return Reject.of(number, Row.Bad.of(row.customerId(), problem.getMessage()));
    }
}
