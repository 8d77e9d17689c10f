package dev.tiffin.tasks.caps;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.tasks.SocketWorker;
import dev.tiffin.tasks.TestQueue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Bridge workers on any nodes, and how many of their handlers run at once. A handler runs until the test lets handlers
 * finish, or for a while after it is told to stop. Safe on any thread.
 */
final class RunningHandlers implements AutoCloseable {
    static final String ALL = "all";

    private static final long STEP_MS = 20;
    private static final int STEPS_TO_STOP = 10;

    private static final class Handler {
        final CompletableFuture<SocketWorker> worker;
        final JsonNode delivery;
        int stepsSinceStop;

        Handler(CompletableFuture<SocketWorker> worker, JsonNode delivery) {
            this.worker = worker;
            this.delivery = delivery;
        }

        List<String> labels() {
            return List.of(
                    ALL, delivery.get("name").asText(), delivery.path("group").asText());
        }
    }

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final List<SocketWorker> workers = new ArrayList<>();
    private final List<Handler> running = new ArrayList<>();
    private final Map<String, Integer> most = new HashMap<>();
    private final Map<String, List<Long>> starts = new HashMap<>();
    private boolean finishing;

    @SuppressWarnings("FutureReturnValueIgnored") // Closing ends it.
    RunningHandlers() {
        timer.scheduleWithFixedDelay(this::step, STEP_MS, STEP_MS, TimeUnit.MILLISECONDS);
    }

    void attach(TestQueue queue) {
        CompletableFuture<SocketWorker> worker = new CompletableFuture<>();
        worker.complete(queue.worker(100, delivery -> {
            begin(new Handler(worker, delivery));
            return null;
        }));
        workers.add(worker.join());
    }

    synchronized void letFinish(boolean finish) {
        finishing = finish;
    }

    private synchronized void begin(Handler handler) {
        running.add(handler);
        for (String label : handler.labels()) {
            most.merge(label, running(label), Math::max);
            starts.computeIfAbsent(label, same -> new ArrayList<>()).add(System.currentTimeMillis());
        }
    }

    private synchronized void step() {
        for (Handler handler : List.copyOf(running)) {
            SocketWorker worker = handler.worker.getNow(null);
            if (worker != null) {
                boolean stopped = worker.closed.isDone()
                        || worker.stops.contains(
                                handler.delivery.get("delivery").asText());
                if (stopped ? ++handler.stepsSinceStop > STEPS_TO_STOP : finishing) {
                    running.remove(handler);
                    worker.settleQuietly(handler.delivery, stopped ? "release" : "done");
                }
            }
        }
    }

    /** {@code label} is {@link #ALL}, a name or a group. */
    synchronized int running(String label) {
        return (int) running.stream()
                .filter(handler -> handler.labels().contains(label))
                .count();
    }

    synchronized int most(String label) {
        return most.getOrDefault(label, 0);
    }

    synchronized List<Long> starts(String label) {
        return List.copyOf(starts.getOrDefault(label, List.of()));
    }

    @Override
    public void close() {
        timer.shutdownNow();
        workers.forEach(SocketWorker::close);
    }
}
