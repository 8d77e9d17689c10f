package dev.tiffin.task.core;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A queue's workers on this node, taken in turn. */
final class Seats {
    private final Map<Worker, Seat> byWorker = new HashMap<>();
    private final List<Seat> all = new ArrayList<>();
    private final Queue<Seat> unflushed = new ArrayDeque<>();
    private int cursor;

    /** Attaching again changes the offer. */
    void attach(Worker worker, Worker.Offer offer) {
        Seat seat = byWorker.get(worker);
        if (seat == null) {
            seat = new Seat(worker, offer, unflushed::add);
            byWorker.put(worker, seat);
            all.add(seat);
        }
        seat.offer = offer;
        seat.detached = false;
    }

    Optional<Seat> of(Worker worker) {
        return Optional.ofNullable(byWorker.get(worker));
    }

    void remove(Seat seat) {
        byWorker.remove(seat.worker);
        all.remove(seat);
        unflushed.remove(seat);
    }

    /** The next worker with a credit for this name. One in doubt is used only if no other takes the name at all. */
    @Nullable
    Seat next(String name, long now, Predicate<Seat> fit) {
        Seat doubted = null;
        boolean covered = false;
        for (int tried = 0; tried < all.size(); tried++) {
            cursor = (cursor + 1) % all.size();
            Seat seat = all.get(cursor);
            if (seat.takes(name)) {
                boolean trusted = seat.doubtedUntil <= now;
                covered |= trusted;
                if (seat.hasCredit(now) && fit.test(seat)) {
                    if (trusted) {
                        return seat;
                    }
                    doubted = seat;
                }
            }
        }
        return covered ? null : doubted;
    }

    /** Hands the workers what has gathered for them. */
    void flush() {
        for (Seat seat = unflushed.poll(); seat != null; seat = unflushed.poll()) {
            seat.flush();
        }
    }

    boolean cover(String name) {
        return all.stream().anyMatch(seat -> seat.takes(name));
    }

    boolean anyAttached() {
        return all.stream().anyMatch(seat -> !seat.detached);
    }

    boolean anyCredit(long now) {
        return all.stream().anyMatch(seat -> seat.hasCredit(now));
    }

    List<Seat> all() {
        return all;
    }

    /** A copy, so that the caller may end them. */
    List<Attempt> running(Predicate<Attempt> which) {
        return all.stream().flatMap(seat -> seat.running.stream()).filter(which).toList();
    }
}
