package dev.tiffin.metadata;

import static java.util.Objects.requireNonNull;

import dev.tiffin.bus.Futures;
import dev.tiffin.metadata.core.Change;
import dev.tiffin.metadata.core.Entry;
import dev.tiffin.metadata.core.Place;
import dev.tiffin.metadata.core.RowPlan;
import dev.tiffin.metadata.core.Slot;
import dev.tiffin.metadata.core.Stamp;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes import rows document by document, reading many at once, and announces all their changes together. */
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
        Batch batch = new Batch(rows);
        List<Place> places = List.copyOf(batch.indexes.keySet());
        List<List<Place>> groups = IntStream.iterate(
                        0, from -> from < places.size(), from -> from + DocumentStore.BATCH)
                .mapToObj(from -> places.subList(from, Math.min(places.size(), from + DocumentStore.BATCH)))
                .toList();
        return Futures.inTurns(groups, 1, batch::write)
                // What was stored is announced even if the rest failed, since the rows may never be sent again.
                .transform(stored -> commits.announce(List.copyOf(batch.changes))
                        .compose(announced -> stored.succeeded()
                                ? Future.succeededFuture(List.of(batch.results))
                                : Future.failedFuture(stored.cause())));
    }

    /** One call's rows, and what has become of them. */
    private final class Batch {
        final List<Row> rows;
        final Map<Place, List<Integer>> indexes = new LinkedHashMap<>();
        final Result[] results;
        final Collection<Change> changes = new ConcurrentLinkedQueue<>();

        Batch(List<Row> rows) {
            this.rows = rows;
            this.results = new Result[rows.size()];
            for (int i = 0; i < rows.size(); i++) {
                Place place = new Place(
                        rows.get(i).customerId(), rows.get(i).namespace().name());
                indexes.computeIfAbsent(place, first -> new ArrayList<>()).add(i);
            }
        }

        /** What the store leaves out of the common read, or throttles, is read singly. */
        Future<List<Integer>> write(List<Place> group) {
            return commits.store()
                    .getMany(Set.copyOf(group))
                    .recover(failure ->
                            isThrottled(failure) ? Future.succeededFuture(Map.of()) : Future.failedFuture(failure))
                    .compose(read -> Futures.inTurns(group, DOCUMENTS_AT_ONCE, place -> write(place, read.get(place))));
        }

        private Future<Integer> write(Place place, @Nullable Slot read) {
            List<Integer> own = requireNonNull(indexes.get(place));
            return apply(own.stream().map(rows::get).toList(), read, 0, 0).map(plans -> {
                for (int i = 0; i < plans.size(); i++) {
                    results[own.get(i)] = result(plans.get(i));
                    change(rows.get(own.get(i)), plans.get(i)).ifPresent(changes::add);
                }
                return plans.size();
            });
        }
    }

    /** Applies one document's rows in order, with one write of the store. */
    private Future<List<RowPlan>> apply(List<Row> rows, @Nullable Slot read, int conflicts, int throttles) {
        Row first = rows.get(0);
        List<RowPlan> plans = new ArrayList<>();
        return (read == null
                        ? commits.open(first.customerId(), first.namespace().name())
                        : commits.open(read))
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
                        failure -> isThrottled(failure) && throttles < MAX_THROTTLES
                                ? commits.pause(THROTTLE_PAUSE_MS)
                                        .compose(due -> apply(rows, null, conflicts, throttles + 1))
                                : Future.failedFuture(failure));
    }

    private Future<List<RowPlan>> retry(List<Row> rows, int conflicts, int throttles) {
        return conflicts == MAX_CONFLICTS
                ? Future.failedFuture(Problems.unavailable(
                        "other writes kept changing the document of "
                                + Problems.quote(rows.get(0).customerId()),
                        null))
                : commits.backOff(conflicts).compose(due -> apply(rows, null, conflicts + 1, throttles));
    }

    private static boolean isThrottled(Throwable failure) {
        return Problems.of(failure).status() == 429;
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
