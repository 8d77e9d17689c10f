package dev.tiffin.metadata;

import dev.tiffin.metadata.core.Change;
import dev.tiffin.metadata.core.Entry;
import dev.tiffin.metadata.core.RowPlan;
import dev.tiffin.metadata.core.Stamp;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes import rows document by document, and announces all their changes together. */
public final class StoreRowWriter implements RowWriter {
    private static final int DOCUMENTS_AT_ONCE = 64;
    private static final int MAX_CONFLICTS = 20;

    /** A few throttled calls shouldn't cost the whole batch. Throttling that lasts is the caller's cue to slow down. */
    private static final int MAX_THROTTLES = 2;

    private static final int THROTTLE_PAUSE_MS = 50;

    private final Commits commits;

    public StoreRowWriter(Commits commits) {
        this.commits = commits;
    }

    @Override
    public Future<List<Result>> write(List<Row> rows) {
        Map<List<String>, List<Integer>> byDocument = IntStream.range(0, rows.size())
                .boxed()
                .collect(Collectors.groupingBy(
                        index -> List.of(
                                rows.get(index).customerId(),
                                rows.get(index).namespace().name()),
                        LinkedHashMap::new,
                        Collectors.toList()));
        Result[] results = new Result[rows.size()];
        Collection<Change> changes = new ConcurrentLinkedQueue<>();
        return Window.map(
                        List.copyOf(byDocument.values()),
                        DOCUMENTS_AT_ONCE,
                        indexes -> apply(indexes.stream().map(rows::get).toList(), 0, 0)
                                .onSuccess(plans -> {
                                    for (int i = 0; i < plans.size(); i++) {
                                        results[indexes.get(i)] = result(plans.get(i));
                                        change(rows.get(indexes.get(i)), plans.get(i))
                                                .ifPresent(changes::add);
                                    }
                                })
                                .map(List::size))
                // What was stored is announced even if the rest failed, since the rows may never be sent again.
                .transform(stored -> commits.announce(List.copyOf(changes))
                        .compose(announced -> stored.succeeded()
                                ? Future.succeededFuture(List.of(results))
                                : Future.failedFuture(stored.cause())));
    }

    /** Applies one document's rows in order, with one write of the store. */
    private Future<List<RowPlan>> apply(List<Row> rows, int conflicts, int throttles) {
        Row first = rows.get(0);
        List<RowPlan> plans = new ArrayList<>();
        return commits.open(first.customerId(), first.namespace().name())
                .compose(slot -> {
                    Entry entry = slot.entry();
                    for (Row row : rows) {
                        RowPlan plan = RowPlan.of(
                                entry,
                                row.namespace(),
                                row.document(),
                                new Stamp(row.updatedAt(), row.job(), row.number()),
                                commits.now());
                        plans.add(plan);
                        entry = plan.next();
                    }
                    return entry.equals(slot.entry()) ? Future.succeededFuture(true) : commits.replace(slot, entry);
                })
                .compose(
                        applied -> applied ? Future.succeededFuture(plans) : retry(rows, conflicts, throttles),
                        failure -> Problems.of(failure).status() == 429 && throttles < MAX_THROTTLES
                                ? commits.pause(THROTTLE_PAUSE_MS).compose(due -> apply(rows, conflicts, throttles + 1))
                                : Future.failedFuture(failure));
    }

    private Future<List<RowPlan>> retry(List<Row> rows, int conflicts, int throttles) {
        return conflicts == MAX_CONFLICTS
                ? Future.failedFuture(Problems.unavailable(
                        "other writes kept changing the document of "
                                + Problems.quote(rows.get(0).customerId()),
                        null))
                : commits.backOff(conflicts).compose(due -> apply(rows, conflicts + 1, throttles));
    }

    private static Result result(RowPlan plan) {
        if (plan.stale()) {
            return Result.STALE;
        }
        return plan.written() ? Result.WRITTEN : Result.UNCHANGED;
    }

    private Optional<Change> change(Row row, RowPlan plan) {
        return Optional.ofNullable(plan.announce())
                .map(kind -> new Change(
                        row.customerId(),
                        row.namespace().name(),
                        plan.next().incarnation(),
                        plan.next().version(),
                        kind,
                        commits.now()));
    }
}
