package dev.tiffin.tasks.scheduler;

import dev.tiffin.tasks.caps.GroupRates;
import dev.tiffin.tasks.caps.GroupStart;
import dev.tiffin.tasks.caps.Handover;
import dev.tiffin.tasks.caps.HeldSlot;
import dev.tiffin.tasks.caps.OwnerRecord;
import dev.tiffin.tasks.caps.SlotCounts;
import dev.tiffin.tasks.model.QueueSpec;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A queue's caps and its groups' rate. They are this node's own counts, which hold for the fleet because only the queue's
 * one owner is {@linkplain #allowUntil allowed} to start the tasks that they limit. It belongs to the scheduler's thread.
 */
public final class StartLimits {
    /** A worker whose socket has closed stops its handlers by itself, and can't say when they have. */
    static final long LOST_MS = 2000;
    /** A worker outside the node need not answer for a task that it was told to stop. */
    public static final long STOPPED_MS = 10_000;
    /** A Java handler always answers when it ends, but an asynchronous one may have dropped its future. */
    static final long STOPPED_ASYNC_MS = 60_000;
    /** For a handler that is known to be running. */
    static final long LONGEST_HOLD_MS = 600_000;

    /** So many fit in one record. */
    private static final int MAX_PASSED_SLOTS = 500;

    private final List<@Nullable String> freedGroups = new ArrayList<>();
    private final UnrecordedStarts unrecorded = new UnrecordedStarts();
    private final Map<String, Integer> nameCaps = new HashMap<>();
    private @Nullable Integer queueCap;
    private @Nullable Integer groupCap;
    /** There are none while nothing is capped. */
    private @Nullable SlotCounts slots;

    private @Nullable GroupRates rates;
    private int maxInFlight;
    private int cappedAttempts;
    private boolean hasSuccessors;
    private long allowedUntil = Long.MAX_VALUE;
    private long notBefore;
    private long lastStartAt;

    StartLimits(QueueSpec queue) {
        configure(queue, List::of);
    }

    /** The attempts that are {@code running} count towards a new cap. */
    void configure(QueueSpec queue, Supplier<List<Attempt>> running) {
        QueueSpec.GroupRules groups = queue.groups();
        queueCap = queue.concurrency();
        groupCap = groups == null ? null : groups.concurrency();
        nameCaps.clear();
        queue.names().forEach((name, rule) -> {
            if (rule.concurrency() != null) {
                nameCaps.put(name, rule.concurrency());
            }
        });
        maxInFlight = Stream.concat(Stream.of(queue.maxInFlight(), queueCap, groupCap), nameCaps.values().stream())
                .filter(Objects::nonNull)
                .reduce(0, Math::max);
        cappedAttempts = 0;
        if (queueCap == null && groupCap == null && nameCaps.isEmpty()) {
            slots = null;
        } else {
            SlotCounts counts = slots != null ? slots : new SlotCounts(freedGroups::add);
            for (Attempt attempt : running.get()) {
                cappedAttempts += isCapped(attempt) ? 1 : 0;
                if (slots == null) {
                    counts.take(attempt.task().name(), groupOf(attempt));
                }
            }
            slots = counts;
        }
        BigDecimal rate = groups == null ? null : groups.rateLimit();
        if (rate == null) {
            rates = null;
        } else {
            rates = rates != null ? rates : new GroupRates();
            rates.setRate(rate.doubleValue());
        }
    }

    /** The most tasks that this node's partitions may have running. A cap above {@code max_in_flight} must be reachable. */
    int maxInFlight() {
        return maxInFlight;
    }

    /** Whether the queue has any cap or group rate. */
    public boolean isActive() {
        return slots != null || rates != null;
    }

    /** Limited tasks may start until this time. A scheduler that is never told has no other owner to think of. */
    public void allowUntil(long time) {
        allowedUntil = time;
        hasSuccessors = true;
    }

    private boolean isAllowed(long now) {
        return notBefore <= now && now < allowedUntil;
    }

    /** How many more tasks may start now, whatever their names and groups. */
    int queueRoom(long now) {
        if ((queueCap != null || groupCap != null || rates != null) && !isAllowed(now)) {
            return 0;
        }
        return queueCap == null || slots == null ? Integer.MAX_VALUE : Math.max(0, queueCap - slots.total());
    }

    boolean capsName(String name) {
        return !nameCaps.isEmpty() && nameCaps.containsKey(name);
    }

    boolean nameIsFull(String name, long now) {
        Integer cap = nameCaps.isEmpty() ? null : nameCaps.get(name);
        return cap != null && slots != null && (!isAllowed(now) || slots.ofName(name) >= cap);
    }

    /** Now, a later time under a rate, or {@link Long#MAX_VALUE} until one of its attempts ends or {@link #wake} names it. */
    long groupFreeAt(@Nullable String group, long now) {
        if (groupCap != null && slots != null && slots.ofGroup(group) >= groupCap) {
            return Long.MAX_VALUE;
        }
        return rates == null ? now : rates.freeAt(GroupStart.hash(group), now);
    }

    boolean isCapped(Attempt attempt) {
        return queueCap != null || groupCap != null || capsName(attempt.task().name());
    }

    public boolean hasCappedAttempts() {
        return cappedAttempts > 0;
    }

    /** Under a slow rate, the attempt then waits until its start is recorded. */
    void started(Attempt attempt, long now) {
        if (slots != null) {
            slots.take(attempt.task().name(), groupOf(attempt));
            cappedAttempts += isCapped(attempt) ? 1 : 0;
        }
        if (rates != null) {
            rates.reserve(hashOf(attempt), now);
            attempt.reservesRate = true;
            if (recordsStarts()) {
                attempt.awaitWrite();
                unrecorded.add(new GroupStart(hashOf(attempt), now + GroupRates.SLOW_MS), attempt);
            }
        }
    }

    void delivered(Attempt attempt, long now) {
        if (rates != null && attempt.reservesRate) {
            rates.delivered(hashOf(attempt), now);
            lastStartAt = now;
            if (recordsStarts() && now > attempt.startedAt + GroupRates.SLOW_MS) {
                unrecorded.add(new GroupStart(hashOf(attempt), now), null);
            }
            freedGroups.add(groupOf(attempt));
        }
    }

    void ended(Attempt attempt) {
        if (slots != null) {
            slots.free(attempt.task().name(), groupOf(attempt));
            cappedAttempts -= isCapped(attempt) ? 1 : 0;
        }
        if (rates != null && attempt.reservesRate && !attempt.delivered) {
            rates.withdrawn(hashOf(attempt));
            if (recordsStarts()) {
                unrecorded.add(new GroupStart(hashOf(attempt), 0), null);
            }
        }
    }

    /** The attempt has ended, and its worker is told to stop it. */
    void stopped(Attempt attempt, long now) {
        long millis = switch (attempt.worker().kind()) {
            case BLOCKING -> LONGEST_HOLD_MS;
            case ASYNC -> STOPPED_ASYNC_MS;
            case BRIDGE, WEBHOOK -> STOPPED_MS;
        };
        hold(attempt, now + millis);
    }

    /** The attempt has ended, since its worker is gone. */
    void lost(Attempt attempt, long now) {
        hold(attempt, now + LOST_MS);
    }

    /** The attempt has ended, and its worker carries on with it. */
    void disowned(Attempt attempt, long now) {
        hold(attempt, Math.min(Math.max(attempt.deadline, now + STOPPED_MS), now + LONGEST_HOLD_MS));
    }

    private void hold(Attempt attempt, long until) {
        if (slots != null && attempt.delivered) {
            slots.hold(attempt.serial(), new HeldSlot(attempt.task().name(), groupOf(attempt), until));
        }
    }

    /** The handler of an attempt that had ended is no longer running. */
    public void handlerEnded(long serial) {
        if (slots != null) {
            slots.release(serial);
        }
    }

    /** Frees the held slots whose time is up, and names the groups that may have gained room other than by an end. */
    void wake(long now, Consumer<@Nullable String> freed) {
        if (slots != null) {
            slots.expire(now);
        }
        if (!freedGroups.isEmpty()) {
            freedGroups.forEach(freed);
            freedGroups.clear();
        }
    }

    /** Takes on what earlier owners left. If the last never said that it had stopped, it has within {@code uncleanWait}. */
    public void inherit(Handover handover, long uncleanWait, long now) {
        unrecorded.clear();
        if (rates != null) {
            rates.restore(handover.starts(), now);
        }
        OwnerRecord.Released released = handover.released();
        if (handover.isUnclean()) {
            notBefore = now + (slots == null ? GroupRates.SLOW_MS : Math.max(uncleanWait, GroupRates.SLOW_MS));
        } else if (released != null) {
            notBefore = released.notBefore();
            for (int i = 0; slots != null && i < released.slots().size(); i++) {
                // No attempt has such a serial, since this node can't hear of these handlers' ends.
                slots.hold(Long.MIN_VALUE + i, released.slots().get(i));
            }
        }
    }

    /** What the next owner must know, once this one runs nothing. */
    public OwnerRecord.Released release(long term, long now) {
        List<HeldSlot> held = slots == null ? List.of() : slots.held();
        // The starts under a faster rate are not recorded, so all groups wait out the last one.
        long from = rates == null || rates.isSlow() ? 0 : lastStartAt + rates.intervalMillis();
        if (held.size() > MAX_PASSED_SLOTS) {
            from = Math.max(from, now + STOPPED_MS);
            held = held.subList(0, MAX_PASSED_SLOTS);
        }
        return new OwnerRecord.Released(term, Math.max(from, notBefore), held);
    }

    /** Whether each start must be in the owner's log before its task is delivered. */
    public boolean recordsStarts() {
        return hasSuccessors && hasSlowRate();
    }

    boolean hasSlowRate() {
        return rates != null && rates.isSlow();
    }

    public UnrecordedStarts unrecordedStarts() {
        return unrecorded;
    }

    public long groupIntervalMillis() {
        return rates == null ? 0 : rates.intervalMillis();
    }

    private static @Nullable String groupOf(Attempt attempt) {
        return attempt.task().flow().group();
    }

    private static long hashOf(Attempt attempt) {
        return GroupStart.hash(groupOf(attempt));
    }
}
