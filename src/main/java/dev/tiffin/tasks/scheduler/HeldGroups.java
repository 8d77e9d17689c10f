package dev.tiffin.tasks.scheduler;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The lanes with ready tasks whose groups are at a cap or a rate. They are kept apart, so that no dispatch walks them. */
final class HeldGroups {
    private static final class HeldGroup {
        final @Nullable String name;
        final long until;
        final long serial;
        final List<Lane> lanes = new ArrayList<>(1);

        HeldGroup(@Nullable String name, long until, long serial) {
            this.name = name;
            this.until = until;
            this.serial = serial;
        }
    }

    private final StartLimits limits;
    private final Map<@Nullable String, HeldGroup> byName = new HashMap<>();
    private final NavigableSet<HeldGroup> byTime = new TreeSet<>(
            Comparator.<HeldGroup>comparingLong(group -> group.until).thenComparingLong(group -> group.serial));
    private long serial;

    HeldGroups(StartLimits limits) {
        this.limits = limits;
    }

    void add(Lane lane, long now) {
        HeldGroup group = byName.computeIfAbsent(
                lane.id.group(), name -> new HeldGroup(name, limits.groupFreeAt(name, now), serial++));
        byTime.add(group);
        group.lanes.add(lane);
        lane.held = true;
    }

    void releaseDue(long now, Consumer<Lane> released) {
        while (!byTime.isEmpty() && byTime.first().until <= now) {
            release(byTime.first().name, released);
        }
    }

    void releaseAll(Consumer<Lane> released) {
        releaseDue(Long.MAX_VALUE, released);
    }

    void release(@Nullable String name, Consumer<Lane> released) {
        HeldGroup group = byName.isEmpty() ? null : byName.remove(name);
        if (group != null) {
            byTime.remove(group);
            for (Lane lane : group.lanes) {
                lane.held = false;
                released.accept(lane);
            }
        }
    }

    /** Forgets the lanes whose ready tasks have all been taken out. */
    void removeEmpty() {
        for (HeldGroup group : byTime) {
            group.lanes.forEach(lane -> lane.held = !lane.ready.isEmpty());
            group.lanes.removeIf(lane -> !lane.held);
        }
        byTime.removeIf(group -> group.lanes.isEmpty());
        byName.values().removeIf(group -> group.lanes.isEmpty());
    }
}
