package dev.tiffin.tasks.status;

import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.store.StateItem;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.tasks.model.QueueSpec;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.NavigableSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Requests to cancel, fail or wake a task, for whichever node is running it. Nodes poll for them twice a second. */
public final class TaskSignals {
    public static final long POLL_MS = 500;
    private static final String SENT = "signals";
    private static final String ANSWERED = "signals-obeyed";
    /** How far back each poll goes, for slow writes and clocks that disagree. */
    private static final long WINDOW_MS = 10_000;

    private static final Duration LIFE = Duration.ofMinutes(1);
    private static final int PAGE = 500;
    private static final int ANSWERS = 10;
    private static final long ANSWER_POLL_MS = POLL_MS / 4;

    /** By this poll every node has had its turn to see the signal, unless the store is slow. */
    private static final int POLLS_FOR_EVERY_NODE = 6;

    private static final int POLLS_FOR_ANSWER = 20;
    private static final int POLLS_FOR_RESULT = 64;

    /** The first release can read only the first two. */
    public enum Kind {
        CANCEL,
        FAIL,
        WITHDRAWN,
        RETRY_NOW
    }

    /** The tasks with this id or, with a {@code ref}, one of them. */
    public record Target(String id, @Nullable String ref) {}

    /**
     * {@code turn} is the last submit of the id that a cancel covers. A signal for {@code only} one task has an empty
     * {@code id}, so that a node that knows no refs does nothing.
     */
    public record Signal(
            String key,
            Kind kind,
            String queue,
            String id,
            long turn,
            @Nullable Target only) {
        public Target target() {
            return only == null ? new Target(id, null) : only;
        }
    }

    private final Vertx vertx;
    private final StateStore store;
    private final Clock clock;
    private final NavigableSet<String> seen = new ConcurrentSkipListSet<>();

    public TaskSignals(Vertx vertx, StateStore store, Clock clock) {
        this.vertx = vertx;
        this.store = store;
        this.clock = clock;
    }

    public Future<Void> cancel(QueueSpec queue, String id, long turn) {
        return send(Kind.CANCEL, queue, id, turn, null).mapEmpty();
    }

    /** Returns whether some node had the task. If so its dead letter is durable, and so is the commit that ends it. */
    public Future<Boolean> fail(QueueSpec queue, Target target) {
        boolean one = target.ref() != null;
        return send(Kind.FAIL, queue, one ? "" : target.id(), 0, one ? target : null)
                .compose(signal -> awaitAnswer(signal, 1, false));
    }

    /** Says that a task with this id has a new withdrawal, so that it stops running or holding its key. */
    public Future<Void> withdrawn(QueueSpec queue, String id) {
        return send(Kind.WITHDRAWN, queue, id, 0, null).mapEmpty();
    }

    /** Ends the backoff of one task that waits in place. Returns whether some node had the task. */
    public Future<Boolean> retryNow(QueueSpec queue, Target target) {
        return send(Kind.RETRY_NOW, queue, "", 0, target).compose(signal -> awaitAnswer(signal, 1, false));
    }

    private Future<Signal> send(Kind kind, QueueSpec queue, String id, long turn, @Nullable Target only) {
        Signal signal = new Signal(clock.millis() + "/" + UUID.randomUUID(), kind, queue.name(), id, turn, only);
        return put(SENT, signal.key(), signal).map(signal);
    }

    private Future<Boolean> awaitAnswer(Signal signal, int poll, boolean wasTaken) {
        String key = signal.key();
        return vertx.timer(ANSWER_POLL_MS)
                .compose(waited -> store.list(ANSWERED, StringUtils.chop(key), ANSWERS))
                .recover(failure -> Future.failedFuture(Problems.outcomeUnknown(Problems.describe(failure), failure)))
                .compose(items -> {
                    List<String> answers = items.stream()
                            .map(StateItem::sort)
                            .filter(sort -> sort.startsWith(key))
                            .toList();
                    boolean taken = wasTaken || !answers.isEmpty();
                    if (answers.equals(List.of(key)) && (signal.only() != null || poll >= POLLS_FOR_EVERY_NODE)) {
                        return Future.succeededFuture(true);
                    }
                    if (poll < (taken ? POLLS_FOR_RESULT : POLLS_FOR_ANSWER)) {
                        return awaitAnswer(signal, poll + 1, taken);
                    }
                    if (taken) {
                        String detail =
                                "a node has stopped the task, but has not yet stored and committed its dead letter";
                        throw Problems.outcomeUnknown(detail, null);
                    }
                    return Future.succeededFuture(false);
                });
    }

    /** Says that this node is at work on the signal, and takes that back only once its result is {@code durable}. */
    public void answer(Signal signal, Future<?> durable) {
        String atWork = signal.key() + "/" + UUID.randomUUID();
        put(ANSWERED, atWork, signal)
                .transform(said -> durable)
                .compose(done -> put(ANSWERED, signal.key(), signal))
                .compose(said -> store.delete(ANSWERED, atWork));
    }

    /** Hands over each recent signal that this node hasn't yet seen. */
    public Future<Void> receive(Consumer<Signal> receiver) {
        String since = Long.toString(clock.millis() - WINDOW_MS);
        seen.headSet(since).clear();
        return receive(since, receiver);
    }

    private Future<Void> receive(String after, Consumer<Signal> receiver) {
        return store.list(SENT, after, PAGE).compose(items -> {
            items.stream()
                    .filter(item -> seen.add(item.sort()))
                    .forEach(item -> receiver.accept(Json.read(item.value(), Signal.class)));
            return items.size() < PAGE
                    ? Future.succeededFuture()
                    : receive(items.get(PAGE - 1).sort(), receiver);
        });
    }

    private Future<Void> put(String partition, String key, Signal signal) {
        Instant expires = clock.instant().plus(LIFE);
        return store.overwrite(new StateItem(partition, key, 1, Json.bytes(signal), expires));
    }
}
