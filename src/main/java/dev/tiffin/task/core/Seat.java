package dev.tiffin.task.core;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A worker's place at one queue: its credits, and the attempts that use them. */
final class Seat {
    /** How long a worker gets nothing else beside a task that is on its last chance. */
    private static final long SOLITUDE_MS = 5000;

    final Worker worker;
    final Set<Attempt> running = new LinkedHashSet<>();
    /** Attempts that are over, but whose threads haven't come back. */
    final Set<Attempt> overrun = new HashSet<>();

    private final List<Attempt> toStart = new ArrayList<>();
    private final List<Attempt> toStop = new ArrayList<>();
    private final Consumer<Seat> onNews;

    Worker.Offer offer;
    boolean detached;
    /** Until then, or until it answers again, other workers are preferred: it let a task time out. */
    long doubtedUntil;

    @Nullable
    Attempt suspect;

    /** {@code onNews} learns when the seat first has something to flush. */
    Seat(Worker worker, Worker.Offer offer, Consumer<Seat> onNews) {
        this.onNews = onNews;
        this.worker = worker;
        this.offer = offer;
    }

    boolean takes(String name) {
        return !detached && (offer.names().isEmpty() || offer.names().contains(name));
    }

    boolean hasCredit(long now) {
        boolean solitary =
                suspect != null && suspect.slot.crashes >= Verdicts.ALONE && now < suspect.startedAt + SOLITUDE_MS;
        return !detached && !solitary && running.size() + overrun.size() < offer.credits();
    }

    void start(Attempt attempt) {
        tell(toStart, attempt);
    }

    void stop(Attempt attempt) {
        tell(toStop, attempt);
    }

    private void tell(List<Attempt> news, Attempt attempt) {
        if (toStart.isEmpty() && toStop.isEmpty()) {
            onNews.accept(this);
        }
        news.add(attempt);
    }

    void flush() {
        worker.receive(List.copyOf(toStart), List.copyOf(toStop));
        toStart.clear();
        toStop.clear();
    }
}
