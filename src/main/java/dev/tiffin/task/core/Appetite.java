package dev.tiffin.task.core;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** How much more a scheduler wants to read. Sizes are in {@link TaskRecord#weight}s. Ask it after a dispatch. */
public record Appetite(Scheduler scheduler) {
    private static final int MIN_READY = 500;
    private static final int WEIGHT_FLOOR = 256;
    private static final int PARTITION_WEIGHT = 8192;
    private static final int QUEUE_WEIGHT = 49_152;

    /** Whether to fetch at all: to keep some tasks ready, or to look past the ones that no idle worker can take. */
    public boolean wantsRecords(long now) {
        QueueSpec queue = scheduler.queue;
        return !queue.paused()
                && scheduler.seats.anyAttached()
                && weight() < QUEUE_WEIGHT + 2 * queue.maxInFlight()
                && (scheduler.waiting.readyWeight() < Math.max(MIN_READY, queue.maxInFlight()) || starving(now));
    }

    public boolean hasRoom(Ledger ledger) {
        return ledger.hasRoom(partitionWeight());
    }

    /** Where a catch-up read of the partition should start, if one is needed. */
    public OptionalLong nextCatchUp(Ledger ledger, long now) {
        return ledger.held.weight() < 2 * partitionWeight() ? ledger.nextCatchUp(now) : OptionalLong.empty();
    }

    /**
     * Whether the queue holds little that can run. Then it may read even while the node's memory is full, so that neither
     * another queue nor its own stuck keys and names can starve it.
     */
    public boolean isLean(long now) {
        List<String> names =
                scheduler.waiting.counts().keySet().stream().filter(heldUp(now)).toList();
        return weight()
                        - scheduler.ledgers.stream()
                                .mapToInt(ledger -> ledger.held.parked(names))
                                .sum()
                < WEIGHT_FLOOR;
    }

    /** What the queue holds in memory. */
    public int weight() {
        int weight = 0;
        for (Ledger ledger : scheduler.ledgers) {
            weight += ledger.held.weight();
        }
        return weight;
    }

    /** Tells the names whose tasks would only sit in memory: they can't run, or they wait while another worker idles. */
    Predicate<String> heldUp(long now) {
        Set<String> passedOver = starving(now) ? scheduler.waiting.counts().keySet() : Set.of();
        Map<String, Boolean> known = new HashMap<>();
        Function<String, Boolean> judge = name -> passedOver.contains(name)
                || scheduler.queue.pauses(name)
                || scheduler.throttles.limits(name)
                || !scheduler.seats.cover(name);
        return name -> known.computeIfAbsent(name, judge);
    }

    /** A worker could take a task now, if there were one for it. Under the queue's own rate limit, it can't just then. */
    private boolean starving(long now) {
        boolean rationed = scheduler.throttles.limits(QueueSpec.ALL_NAMES) && new Survey(scheduler).hasRunnable(now);
        return scheduler.inFlight < scheduler.queue.maxInFlight() && scheduler.seats.anyCredit(now) && !rationed;
    }

    private int partitionWeight() {
        return PARTITION_WEIGHT + 2 * scheduler.queue.maxInFlight();
    }
}
