package dev.tiffin.documents.write;

import static java.util.Objects.requireNonNull;

import dev.tiffin.documents.history.DocumentHistory;
import dev.tiffin.documents.model.DocumentKey;
import dev.tiffin.documents.model.DocumentState;
import dev.tiffin.documents.model.ImportContext;
import dev.tiffin.documents.model.ImportMode;
import dev.tiffin.documents.model.ImportOrder;
import dev.tiffin.documents.model.ImportUndo;
import dev.tiffin.documents.model.Namespace;
import dev.tiffin.documents.model.WriteStamp;
import dev.tiffin.documents.store.DocumentStore;
import dev.tiffin.documents.store.NamespaceLookup;
import dev.tiffin.platform.async.Deadline;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.input.RequestLimits;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes import rows and undoes them, a hundred documents at a time. After a failure, which is a 429 if the store throttled
 * and otherwise a 503, it is safe to repeat a call. Safe on any thread.
 *
 * @param committer its connections must not be those of reads or direct writes
 */
public record ImportRowWriter(
        Vertx vertx,
        DocumentCommitter committer,
        DocumentStore store,
        DocumentHistory history,
        ImportOrders orders,
        ImportWriteLeases leases,
        NamespaceLookup namespaces,
        RequestLimits limits,
        Clock clock) {
    private static final int NAMESPACES_AT_ONCE = 16;
    private static final Duration PREVIEW_TIME = Duration.ofMinutes(1);

    /**
     * A row that has passed the limits and, unless it is merged, its schema. It is ordered against other writes by {@code
     * (updatedAt, job, number)}.
     *
     * @param document compact JSON, or null to delete
     * @param timeStated the row or its sender gave {@code updatedAt}, which may then undo an erasure
     * @param absent it stands for a customer whom a snapshot didn't name
     */
    public record Row(
            String customerId,
            Namespace namespace,
            byte @Nullable [] document,
            Instant updatedAt,
            boolean timeStated,
            long number,
            boolean absent) {
        public static Row absent(String customerId, Namespace namespace, Instant asOf, long number) {
            return new Row(customerId, namespace, null, asOf, false, number, true);
        }

        private DocumentKey key() {
            return new DocumentKey(customerId, namespace.name());
        }
    }

    /** A row of which only its document is still known. */
    public record NamedRow(DocumentKey key, long number) {}

    public enum Status {
        /** It changed the document, now or when the same row was sent before. */
        WRITTEN,
        /** It equals what was stored. */
        UNCHANGED,
        /** A newer write, delete or snapshot stands, or an erasure that the row is not known to follow. */
        STALE,
        /** The merged document fails its schema or the limits. */
        REJECTED
    }

    /**
     * What became of a row.
     *
     * @param existed there was a document before it
     * @param exists there is one after it
     * @param lostFields those that it cleared in a document that stays
     * @param stores the row takes a put, if only for its stamp or its expiry
     */
    public record Result(
            Status status,
            boolean existed,
            boolean exists,
            Set<String> lostFields,
            boolean stores,
            @Nullable String refusal) {
        static Result rejected(String cause) {
            return new Result(Status.REJECTED, false, false, Set.of(), false, cause);
        }
    }

    /** Succeeds once the rows are in the store and their changes are on the feed, with a result for each in order. */
    public Future<List<Result>> write(ImportWrite write, List<Row> rows) {
        return underLease(write, rows, rules -> results(rows, rules, this::commit));
    }

    /** As {@link #write}, but leaves out each row that {@link Result#stores}. The results of the others are final. */
    public Future<List<Result>> check(ImportWrite write, List<Row> rows) {
        return underLease(write, rows, rules -> results(rows, rules, this::preview));
    }

    /** What {@link #write} would give. It stores nothing at all. */
    public Future<List<Result>> dryRun(ImportWrite write, List<Row> rows) {
        return rules(write, namespacesOf(rows), Deadline.after(PREVIEW_TIME))
                .compose(rules -> results(rows, rules, this::preview));
    }

    /** Gives a verdict for each row. No two may be for one document. */
    public Future<List<ImportUndo.Verdict>> undo(ImportWrite write, Collection<Namespace> of, List<NamedRow> rows) {
        return leases.holding(
                lease(write, of),
                deadline -> rules(write, of, deadline).compose(rules -> {
                    List<ImportUndoProposer> documents = rows.stream()
                            .map(row -> new ImportUndoProposer(row, rules))
                            .toList();
                    return commit(documents)
                            .map(done -> documents.stream()
                                    .map(ImportUndoProposer::verdict)
                                    .toList());
                }));
    }

    /**
     * A snapshot's row that was unchanged has left no stamp, so an earlier row for its document may since have been written
     * over it. This gives the row again, with the document that it must have had, if that happened.
     */
    public Future<Optional<Row>> overtakenRow(ImportWrite write, Namespace namespace, NamedRow row) {
        DocumentKey key = row.key();
        return store.get(key.customerId(), key.namespace()).compose(item -> {
            WriteStamp latest = item.state().latest();
            Optional<Long> version = ImportUndo.versionToRestore(item.state(), clock.instant())
                    .filter(any -> latest.job().equals(write.job()) && latest.row() < row.number())
                    .filter(any -> item.state().provenance().isFrom(write.job()));
            return version.isEmpty()
                    ? Future.succeededFuture(Optional.empty())
                    : history.find(key, item.state().incarnation(), version.get())
                            .map(found -> found.filter(was -> latest.at().equals(write.exportedAt())
                                            || latest.at().equals(was.latest().at()))
                                    .map(DocumentState::document)
                                    .map(document -> new Row(
                                            key.customerId(),
                                            namespace,
                                            document,
                                            latest.at(),
                                            false,
                                            row.number(),
                                            false)));
        });
    }

    private <T> Future<T> underLease(
            ImportWrite write, List<Row> rows, Function<ImportRowProposer.Rules, Future<T>> use) {
        Collection<Namespace> of = namespacesOf(rows);
        return leases.holding(
                lease(write, of),
                deadline -> (write.mode() == ImportMode.SNAPSHOT
                                ? snapshotRules(write, rows, deadline)
                                : rules(write, of, deadline))
                        .compose(use));
    }

    private static ImportWriteLeases.Lease lease(ImportWrite write, Collection<Namespace> of) {
        return new ImportWriteLeases.Lease(
                write.job(), of.stream().map(Namespace::name).collect(Collectors.toSet()));
    }

    private static Collection<Namespace> namespacesOf(List<Row> rows) {
        Map<String, Namespace> byName = new HashMap<>();
        rows.forEach(row -> byName.put(row.namespace().name(), row.namespace()));
        return byName.values();
    }

    private Future<ImportRowProposer.Rules> rules(ImportWrite write, Collection<Namespace> of, Deadline deadline) {
        return Futures.mapBounded(
                        List.copyOf(of),
                        NAMESPACES_AT_ONCE,
                        namespace -> orders.get(namespace).map(order -> write.in(namespace, order, false)))
                .map(contexts -> rulesOf(write, contexts, deadline));
    }

    /** Another job's write that is under way may not have seen the snapshot's record, so only stamps can stop it. */
    private Future<ImportRowProposer.Rules> snapshotRules(ImportWrite write, List<Row> rows, Deadline deadline) {
        Namespace namespace = rows.get(0).namespace();
        boolean undated = rows.stream().anyMatch(row -> !row.absent && row.updatedAt.equals(write.exportedAt()));
        ImportOrder.Snapshot snapshot = new ImportOrder.Snapshot(
                write.job(), write.author().job(), write.exportedAt(), ImportOrder.Extent.RUNNING, undated);
        return orders.update(namespace, order -> order.with(snapshot))
                .compose(order -> leases.all().map(active -> {
                    boolean alone = active.stream()
                            .noneMatch(lease -> !lease.job().equals(write.job())
                                    && lease.namespaces().contains(namespace.name()));
                    return rulesOf(write, List.of(write.in(namespace, order, alone)), deadline);
                }));
    }

    private ImportRowProposer.Rules rulesOf(ImportWrite write, List<ImportContext> contexts, Deadline deadline) {
        Map<String, ImportContext> byName = contexts.stream()
                .collect(Collectors.toMap(context -> context.namespace().name(), context -> context));
        return new ImportRowProposer.Rules(vertx, write, byName, namespaces, history, limits, deadline, clock);
    }

    private static Future<List<Result>> results(
            List<Row> rows, ImportRowProposer.Rules rules, Function<List<? extends UpdateProposer>, Future<?>> run) {
        Map<DocumentKey, ImportRowProposer> documents = new LinkedHashMap<>();
        rows.forEach(row -> documents
                .computeIfAbsent(row.key(), key -> new ImportRowProposer(key, rules))
                .add(row));
        return run.apply(List.copyOf(documents.values()))
                .map(done -> rows.stream()
                        .map(row -> requireNonNull(documents.get(row.key())).resultOf(row))
                        .toList());
    }

    private Future<?> preview(List<? extends UpdateProposer> documents) {
        return Futures.mapBounded(groups(documents), 1, committer::preview);
    }

    private Future<?> commit(List<? extends UpdateProposer> documents) {
        Collection<Future<Void>> announced = new ConcurrentLinkedQueue<>();
        return Futures.mapBounded(groups(documents), 1, group -> {
                    DocumentCommitter.Progress progress = committer.apply(group);
                    announced.add(progress.announced());
                    return progress.stored();
                })
                .transform(stored -> Future.join(List.copyOf(announced)));
    }

    private static <T> List<List<T>> groups(List<T> documents) {
        List<List<T>> groups = new ArrayList<>();
        for (int from = 0; from < documents.size(); from += DocumentStore.BATCH) {
            groups.add(documents.subList(from, Math.min(documents.size(), from + DocumentStore.BATCH)));
        }
        return groups;
    }
}
