package dev.tiffin.tasks.caps;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How many slots are taken, in all and by each name and group. It belongs to the scheduler's thread. */
public final class SlotCounts {
    private final Map<String, Integer> byName = new HashMap<>();
    private final Map<@Nullable String, Integer> byGroup = new HashMap<>();
    /** By the attempt's serial. */
    private final Map<Long, HeldSlot> held = new HashMap<>();

    private final Consumer<@Nullable String> onRelease;
    private int total;
    private long nextExpiry = Long.MAX_VALUE;

    /** {@code onRelease} gets the group of each held slot that comes free. */
    public SlotCounts(Consumer<@Nullable String> onRelease) {
        this.onRelease = onRelease;
    }

    public int total() {
        return total;
    }

    public int ofName(String name) {
        return byName.getOrDefault(name, 0);
    }

    public int ofGroup(@Nullable String group) {
        return byGroup.getOrDefault(group, 0);
    }

    public void take(String name, @Nullable String group) {
        total++;
        byName.merge(name, 1, Integer::sum);
        byGroup.merge(group, 1, Integer::sum);
    }

    public void free(String name, @Nullable String group) {
        total--;
        byName.computeIfPresent(name, (same, count) -> count == 1 ? null : count - 1);
        byGroup.computeIfPresent(group, (same, count) -> count == 1 ? null : count - 1);
    }

    /** Takes a slot until its time is up, or until {@link #release}. It replaces any other under this serial. */
    public void hold(long serial, HeldSlot slot) {
        release(serial);
        take(slot.name(), slot.group());
        held.put(serial, slot);
        nextExpiry = Math.min(nextExpiry, slot.until());
    }

    public void release(long serial) {
        HeldSlot slot = held.remove(serial);
        if (slot != null) {
            free(slot.name(), slot.group());
            onRelease.accept(slot.group());
        }
    }

    public void expire(long now) {
        if (now >= nextExpiry) {
            held.entrySet().stream()
                    .filter(entry -> entry.getValue().until() <= now)
                    .map(Map.Entry::getKey)
                    .toList()
                    .forEach(this::release);
            nextExpiry = held.values().stream().mapToLong(HeldSlot::until).min().orElse(Long.MAX_VALUE);
        }
    }

    public List<HeldSlot> held() {
        return List.copyOf(held.values());
    }
}
