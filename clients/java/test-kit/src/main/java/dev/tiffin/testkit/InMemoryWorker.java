package dev.tiffin.testkit;

import dev.tiffin.tasks.scheduler.Worker;
import dev.tiffin.tasks.scheduler.WorkerAnswer;
import dev.tiffin.tasks.scheduler.WorkerAttempt;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** A user's handlers for one queue, as the scheduler sees them. Guarded by the kit's lock. */
final class InMemoryWorker implements Worker {
    final String queue;
    /** Runs an attempt on the calling thread, and gives its answers then or later. */
    final BiConsumer<WorkerAttempt, Consumer<WorkerAnswer>> handler;
    /** Called each time that the clock has moved, and at least twice within a running attempt's time-out. */
    final Runnable onTimeMoved;

    final Deque<WorkerAttempt> received = new ArrayDeque<>();
    /** Those that were stopped before they started. Each keeps its place under a cap until the scheduler hears so. */
    final Deque<WorkerAttempt> stopped = new ArrayDeque<>();

    int running;

    private final Kind kind;
    private final Set<String> names;
    private final int concurrency;

    InMemoryWorker(
            String queue,
            Kind kind,
            Offer offer,
            Runnable onTimeMoved,
            BiConsumer<WorkerAttempt, Consumer<WorkerAnswer>> handler) {
        this.queue = queue;
        this.kind = kind;
        this.names = Set.copyOf(offer.names());
        this.concurrency = offer.credits();
        this.onTimeMoved = onTimeMoved;
        this.handler = handler;
    }

    /** One task at a time, so that none times out unstarted. Another may start while a handler waits or moves time. */
    Offer offer() {
        return new Offer(Math.min(concurrency, running + 1), names);
    }

    @Override
    public Kind kind() {
        return kind;
    }

    @Override
    public String label() {
        return "test";
    }

    @Override
    public void receive(List<WorkerAttempt> start, List<WorkerAttempt> stop) {
        received.addAll(start);
        for (WorkerAttempt attempt : stop) {
            if (received.remove(attempt)) {
                stopped.add(attempt);
            }
        }
    }
}
