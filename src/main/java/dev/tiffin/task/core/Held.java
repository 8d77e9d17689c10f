package dev.tiffin.task.core;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A partition's tasks in memory, lined up by key, and how much of the memory each key and name takes. */
final class Held {

    /**
     * In {@link TaskRecord#weight}s.
     *
     * @param keyPool shared by the tasks that wait behind their keys; one key takes at most half of what is left
     * @param keyFloor what a key may always hold
     * @param nameShare what a name that can't run may hold
     */
    record Sizes(int keyPool, int keyFloor, int nameShare) {
        static final Sizes USUAL = new Sizes(2048, 16, 512);
    }

    private static final class Line {
        final Deque<Slot> slots = new ArrayDeque<>(2);
        int weight;
    }

    private final Sizes sizes;
    private final NavigableMap<Long, Slot> slots = new TreeMap<>();
    private final Map<Long, Line> lines = new HashMap<>();
    private final Map<Long, Integer> readyByName = new HashMap<>();
    private int weight;
    private int behindKeys;

    Held(Sizes sizes) {
        this.sizes = sizes;
    }

    /** Returns whether the task is free to run, which it isn't behind an earlier one with its key. */
    boolean add(Slot slot) {
        slots.put(slot.offset, slot);
        weight += slot.weight;
        if (slot.task.key() == null) {
            return true;
        }
        Line line = lines.computeIfAbsent(slot.keyHash, hash -> new Line());
        line.slots.add(slot);
        line.weight += slot.weight;
        behindKeys += line.slots.size() > 1 ? slot.weight : 0;
        return line.slots.size() == 1;
    }

    /** Removes a task that was free to run, and returns the one that it frees. */
    @Nullable
    Slot remove(Slot slot) {
        slots.remove(slot.offset);
        weight -= slot.weight;
        if (slot.task.key() == null) {
            return null;
        }
        Line line = requireNonNull(lines.get(slot.keyHash));
        line.slots.removeFirst();
        line.weight -= slot.weight;
        Slot next = line.slots.peekFirst();
        if (next == null) {
            lines.remove(slot.keyHash);
        } else {
            behindKeys -= next.weight;
        }
        return next;
    }

    void countReady(Slot slot, int sign) {
        readyByName.merge(
                Backlogs.hash(slot.task.name()),
                sign * slot.weight,
                (sum, change) -> sum + change == 0 ? null : sum + change);
    }

    boolean keyIsFull(long key) {
        return keyWeight(key) >= Math.max(sizes.keyFloor(), sizes.keyPool() - behindKeys);
    }

    boolean keyIsLow(long key) {
        return keyWeight(key) < Math.max(sizes.keyFloor() / 2, (sizes.keyPool() - behindKeys) / 4);
    }

    boolean nameHasEnough(long name) {
        return readyByName.getOrDefault(name, 0) >= sizes.nameShare();
    }

    /** Well above its share, so that a catch-up read is used whole. */
    boolean nameIsFull(long name) {
        return readyByName.getOrDefault(name, 0) >= 4 * sizes.nameShare();
    }

    private int keyWeight(long key) {
        Line line = lines.get(key);
        return line == null ? 0 : line.weight;
    }

    int weight() {
        return weight;
    }

    /** In the order of their offsets. */
    Collection<Slot> slots() {
        return slots.values();
    }
}
