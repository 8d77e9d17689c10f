package dev.tiffin.tasks.withdrawals;

import dev.tiffin.platform.async.Futures;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.model.Withdrawal;
import dev.tiffin.tasks.withdrawals.WithdrawalStore.Entry;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Clock;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A copy in memory of one queue's withdrawals. It reads the store only when someone needs it to be recent, and callers
 * share their reads. Safe on any thread; its futures may complete on any context.
 */
public final class QueueWithdrawals {
    /** No task starts on an older copy while the store answers. So a withdrawal is in force this long after it is stored. */
    public static final long MAX_AGE_MS = 250;

    /** A busy queue reads again at this age, so that its starts need not wait. */
    private static final long READ_AHEAD_MS = 100;

    /** A start waits so long for the store, and then makes do with the copy as it is. */
    private static final long MAX_WAIT_MS = 1000;

    /** How far each read goes back, for slow writes and clocks that disagree. */
    private static final long OVERLAP_MS = 10_000;

    /** A read of them all finds which have expired, and any that came later than the overlap allows. */
    private static final long REREAD_ALL_MS = 600_000;

    private static final long NEVER = -1;
    private static final int WRITES_AT_ONCE = 16;

    private final WithdrawalStore store;
    private final Clock clock;
    private final Map<Long, List<Entry>> byToken = new ConcurrentHashMap<>();
    private final AtomicInteger size = new AtomicInteger();

    /** When the last read that succeeded began. */
    private volatile long readAt = NEVER;

    private volatile long triedAt = NEVER;
    private volatile boolean unreachable;

    // Guarded by this.
    private Future<Void> reading = Future.succeededFuture();
    private long readAllAt;

    QueueWithdrawals(WithdrawalStore store, Clock clock) {
        this.store = store;
        this.clock = clock;
    }

    /** The one that covers this record. An original that was superseded has no end of its own, even if it is cancelled. */
    public @Nullable Withdrawal covering(TaskRecord task) {
        Withdrawal found = null;
        for (Entry entry : entriesOf(task)) {
            Withdrawal each = entry.withdrawal();
            if (each.covers(task) && (found == null || each.kind() == Withdrawal.Kind.SUPERSEDED)) {
                found = each;
            }
        }
        return found;
    }

    /** Null unless the task is withdrawn. */
    public @Nullable TaskOutcome outcomeOf(TaskRecord task) {
        Withdrawal withdrawal = covering(task);
        return withdrawal == null ? null : withdrawal.outcome();
    }

    private List<Entry> entriesOf(TaskRecord task) {
        return byToken.getOrDefault(task.history().token(), List.of());
    }

    public int size() {
        return size.get();
    }

    /** How many withdrawn records are still in the delay tiers. The tiers' own count leaves out purged ones. */
    public long countDelayed(QueueSpec queue) {
        long now = clock.millis();
        long count = 0;
        // Event loops run this every few seconds, over up to 100,000, so it allocates nothing for each.
        for (List<Entry> entries : byToken.values()) {
            for (int i = 0; i < entries.size(); i++) {
                Withdrawal each = entries.get(i).withdrawal();
                if (each.dueAt() > now
                        && !queue.purged(each.name(), each.submittedAt())
                        && isFirstOfItsRecord(entries, i)) {
                    count++;
                }
            }
        }
        return count;
    }

    /** One record may be both cancelled and superseded. Records of one token differ by their due times. */
    private static boolean isFirstOfItsRecord(List<Entry> ofToken, int index) {
        long dueAt = ofToken.get(index).withdrawal().dueAt();
        for (int i = 0; i < index; i++) {
            if (ofToken.get(i).withdrawal().dueAt() == dueAt) {
                return false;
            }
        }
        return true;
    }

    /** Succeeds once it is durable. */
    public Future<Void> add(Withdrawal withdrawal) {
        boolean known = byToken.getOrDefault(withdrawal.token(), List.of()).stream()
                .anyMatch(entry -> !entry.ended() && entry.withdrawal().equals(withdrawal));
        return known
                ? Future.succeededFuture()
                : store.add(withdrawal).map(this::remember).mapEmpty();
    }

    /** Call it once the record is committed as finished. If it fails, the withdrawals only stay longer. */
    public Future<?> taskEnded(TaskRecord task) {
        return end(entriesOf(task).stream(), withdrawal -> withdrawal.endsWith(task));
    }

    /** A purge deletes records that no node will then finish. */
    public Future<?> endPurged(QueueSpec queue) {
        long now = clock.millis();
        return read().compose(read ->
                end(all(), each -> each.dueAt() < now && queue.purged(each.name(), each.submittedAt())));
    }

    /** For a queue that is deleted. */
    public Future<?> endAll() {
        return read().compose(read -> end(all(), withdrawal -> true));
    }

    private Future<?> end(Stream<Entry> entries, Predicate<Withdrawal> which) {
        List<Entry> ending = entries.filter(entry -> !entry.ended() && which.test(entry.withdrawal()))
                .toList();
        return Futures.mapBounded(
                ending, WRITES_AT_ONCE, entry -> store.end(entry).map(this::remember));
    }

    private Stream<Entry> all() {
        return byToken.values().stream().flatMap(List::stream);
    }

    /** Whether a task may start on this copy. If not, it waits for {@link #readForStart}. */
    public boolean isRecent(long now) {
        if (Math.abs(now - triedAt) >= READ_AHEAD_MS) {
            readUnlessReading();
        }
        return readAt != NEVER && (unreachable || Math.abs(now - readAt) < MAX_AGE_MS);
    }

    /** It fails only if this node has never read them, since a queue goes on through an outage of the store. */
    public Future<Void> readForStart() {
        return isRecent(clock.millis())
                ? Future.succeededFuture()
                : readSince(clock.millis() - MAX_AGE_MS + 1)
                        .timeout(MAX_WAIT_MS, TimeUnit.MILLISECONDS)
                        .recover(failure -> {
                            unreachable = readAt != NEVER;
                            return unreachable ? Future.succeededFuture() : Future.failedFuture(failure);
                        });
    }

    /** Succeeds once the copy has every withdrawal that was durable before this call. */
    public Future<Void> read() {
        Future<Void> earlier;
        synchronized (this) {
            earlier = reading;
        }
        return earlier.transform(ended -> readUnlessReading());
    }

    private Future<Void> readSince(long time) {
        Future<Void> current = readUnlessReading();
        return triedAt >= time ? current : read();
    }

    private Future<Void> readUnlessReading() {
        long now = clock.millis();
        Promise<Void> done = Promise.promise();
        boolean first;
        boolean rereadAll;
        synchronized (this) {
            if (!reading.isComplete()) {
                return reading;
            }
            reading = done.future();
            triedAt = now;
            first = readAt == NEVER;
            rereadAll = !first && now - readAllAt >= REREAD_ALL_MS;
            readAllAt = first || rereadAll ? now : readAllAt;
        }
        if (rereadAll) {
            rereadAll(now);
        }
        store.forEachMadeAfter(first ? 0 : Math.min(now, readAt) - OVERLAP_MS, this::remember)
                .onComplete(read -> {
                    if (read.succeeded()) {
                        readAt = now;
                        unreachable = false;
                    }
                    done.handle(read);
                });
        return done.future();
    }

    /** Nothing waits for it. */
    private void rereadAll(long now) {
        Set<String> stored = new HashSet<>();
        String recent = WithdrawalStore.keyAt(now - REREAD_ALL_MS);
        store.forEachMadeAfter(0, entry -> stored.add(remember(entry).key()))
                .onSuccess(read -> all().filter(entry -> entry.key().compareTo(recent) < 0)
                        .filter(entry -> !stored.contains(entry.key()))
                        .toList()
                        .forEach(entry -> replace(entry, List.of())));
    }

    private Entry remember(Entry entry) {
        replace(entry, List.of(entry));
        return entry;
    }

    private void replace(Entry old, List<Entry> with) {
        byToken.compute(old.withdrawal().token(), (token, known) -> {
            List<Entry> before = known == null ? List.of() : known;
            List<Entry> after = Stream.concat(
                            before.stream().filter(entry -> !entry.key().equals(old.key())), with.stream())
                    .toList();
            size.addAndGet(after.size() - before.size());
            return after.isEmpty() ? null : after;
        });
    }
}
