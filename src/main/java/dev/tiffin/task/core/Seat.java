package dev.tiffin.task.core;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A worker's place at one queue: its credits, and the attempts that use them. */
final class Seat {
    /** How long a worker gets nothing else beside a task that is on its last chance. */
    private static final long SOLITUDE_MS = 5000;

    final Worker worker;
    final Set<Attempt> running = new LinkedHashSet<>();
    /** Attempts that are over, but whose threads haven't come back. */
    final Set<Attempt> overrun = new HashSet<>();

    final List<Attempt> toStart = new ArrayList<>();
    final List<Attempt> toStop = new ArrayList<>();

    Worker.Offer offer;
    boolean detached;
    /** Until then, or until it answers again, other workers are preferred: it let a task time out. */
    long doubtedUntil;

    @Nullable
    Attempt suspect;

    Seat(Worker worker, Worker.Offer offer) {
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

    void flush() {
        if (!toStart.isEmpty() || !toStop.isEmpty()) {
            worker.receive(List.copyOf(toStart), List.copyOf(toStop));
            toStart.clear();
            toStop.clear();
        }
    }
}
