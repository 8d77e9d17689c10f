package dev.tiffin.task.state;

import dev.tiffin.state.Item;
import dev.tiffin.state.StateStore;
import dev.tiffin.task.core.QueueSpec;
import dev.tiffin.wire.Json;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.time.Duration;
import java.util.NavigableSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Consumer;

/** Orders about a task, for whichever node is running it. Nodes look for them twice a second. */
public final class Signals {
    public static final long POLL_MS = 500;
    private static final String SENT = "signals";
    private static final String OBEYED = "signals-obeyed";
    /** How far back each look goes, for slow writes and clocks that disagree. */
    private static final long WINDOW_MS = 10_000;

    private static final Duration LIFE = Duration.ofMinutes(1);
    private static final int PAGE = 500;
    private static final int LOOKS_FOR_ANSWER = 20;

    public enum Kind {
        CANCEL,
        FAIL
    }

    /** {@code turn} is the last submit of the id that a cancel covers. */
    public record Signal(String key, Kind kind, String queue, String id, long turn) {}

    private final Vertx vertx;
    private final StateStore store;
    private final Clock clock;
    private final NavigableSet<String> seen = new ConcurrentSkipListSet<>();

    public Signals(Vertx vertx, StateStore store, Clock clock) {
        this.vertx = vertx;
        this.store = store;
        this.clock = clock;
    }

    public Future<Void> cancel(QueueSpec queue, String id, long turn) {
        return send(Kind.CANCEL, queue, id, turn).mapEmpty();
    }

    /** Returns whether some node had the task, and made it a dead letter. */
    public Future<Boolean> fail(QueueSpec queue, String id) {
        return send(Kind.FAIL, queue, id, 0).compose(signal -> awaitAnswer(signal, LOOKS_FOR_ANSWER));
    }

    private Future<Signal> send(Kind kind, QueueSpec queue, String id, long turn) {
        Signal signal = new Signal(clock.millis() + "/" + UUID.randomUUID(), kind, queue.name(), id, turn);
        return store.overwrite(item(SENT, signal)).map(signal);
    }

    private Future<Boolean> awaitAnswer(Signal signal, int looks) {
        return vertx.timer(POLL_MS / 4)
                .compose(waited -> store.get(OBEYED, signal.key()))
                .compose(answer -> answer.isPresent() || looks == 1
                        ? Future.succeededFuture(answer.isPresent())
                        : awaitAnswer(signal, looks - 1));
    }

    public void obeyed(Signal signal) {
        store.overwrite(item(OBEYED, signal));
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

    private Item item(String partition, Signal signal) {
        return new Item(
                partition, signal.key(), 1, Json.bytes(signal), clock.instant().plus(LIFE));
    }
}
