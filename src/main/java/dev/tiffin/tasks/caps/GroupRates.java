package dev.tiffin.tasks.caps;

import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Spaces each group's starts. A start is first reserved, and may then wait for writes before it reaches its worker. Groups
 * are known by their {@link GroupStart#hash}, and forgotten once they may start again. It belongs to the scheduler's thread.
 */
public final class GroupRates {
    /** From this interval on, a rate is slow: each start is a whole interval after the last one reached its worker. */
    public static final long SLOW_MS = 1000;

    /** About 20 MB. While it remembers so many, another group waits for the oldest to be forgotten. */
    static final int MAX_GROUPS = 200_000;

    /** A faster rate makes up for this much lateness, or it could never pass one start for each tick. */
    static final long CATCH_UP_MS = 50;

    /** A faster rate has only this long's worth of starts reserved, since a slow write would let them all go at once. */
    static final long RESERVED_MS = 250;

    private static final class LastStart {
        double at;
        int reserved;
    }

    /** The longest ago first. */
    private final Map<Long, LastStart> byGroup = new LinkedHashMap<>();

    private double interval;

    /** A group's next start then counts from its last, if that is still remembered. */
    public void setRate(double perSecond) {
        interval = 1000 / perSecond;
    }

    public long intervalMillis() {
        return (long) Math.ceil(interval);
    }

    public boolean isSlow() {
        return interval >= SLOW_MS;
    }

    /** Now, a later time, or {@link Long#MAX_VALUE} until a reserved start is delivered or withdrawn. */
    public long freeAt(long group, long now) {
        LastStart last = byGroup.get(group);
        if (last == null) {
            forgetOld(now);
            return byGroup.size() < MAX_GROUPS
                    ? now
                    : Math.max(
                            now + CATCH_UP_MS,
                            forgottenAt(byGroup.values().iterator().next()));
        }
        if (last.reserved >= Math.max(1, RESERVED_MS / interval)) {
            return Long.MAX_VALUE;
        }
        return Math.max(now, (long) Math.ceil(last.at + interval));
    }

    public void reserve(long group, long now) {
        LastStart last = byGroup.remove(group);
        if (last != null && !isSlow() && now < forgottenAt(last)) {
            last.at += interval;
        } else {
            last = last == null ? new LastStart() : last;
            last.at = now - Math.max(0, CATCH_UP_MS - interval);
        }
        last.reserved++;
        byGroup.put(group, last);
    }

    /** A reserved start has reached its worker. */
    public void delivered(long group, long now) {
        LastStart last = byGroup.get(group);
        if (last != null) {
            last.reserved = Math.max(0, last.reserved - 1);
            last.at = isSlow() ? now : last.at;
        }
    }

    /** A reserved start never will. A slow rate's group needn't wait for its next. */
    public void withdrawn(long group) {
        LastStart last = byGroup.get(group);
        if (last != null) {
            last.reserved = Math.max(0, last.reserved - 1);
            if (isSlow()) {
                byGroup.remove(group);
            }
        }
    }

    /** Adds the starts that other owners made. */
    public void restore(List<GroupStart> starts, long now) {
        for (GroupStart start : starts) {
            if (start.at() + interval > now) {
                LastStart last = byGroup.computeIfAbsent(start.group(), group -> new LastStart());
                last.at = Math.max(last.at, (double) start.at());
            }
        }
        List<Map.Entry<Long, LastStart>> sorted = byGroup.entrySet().stream()
                .map(entry -> Map.entry(entry.getKey(), entry.getValue()))
                .sorted(Comparator.comparingDouble(entry -> entry.getValue().at))
                .toList();
        byGroup.clear();
        sorted.forEach(entry -> byGroup.put(entry.getKey(), entry.getValue()));
    }

    private void forgetOld(long now) {
        for (Iterator<LastStart> oldest = byGroup.values().iterator(); oldest.hasNext(); ) {
            LastStart last = oldest.next();
            if (now < forgottenAt(last) || last.reserved > 0) {
                return;
            }
            oldest.remove();
        }
    }

    private long forgottenAt(LastStart last) {
        return (long) Math.ceil(last.at + interval) + CATCH_UP_MS;
    }

    int size() {
        return byGroup.size();
    }
}
