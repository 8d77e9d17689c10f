package dev.tiffin.tasks.scheduler;

import static java.util.Objects.requireNonNull;

import dev.tiffin.api.Priority;
import dev.tiffin.tasks.checkpoint.Checkpoint;
import dev.tiffin.tasks.checkpoint.OffsetCommit;
import dev.tiffin.tasks.model.TaskRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A partition's tasks in memory, in a line for each key, and how much of the memory each key and name takes. */
final class PartitionBuffer {

    /**
     * In {@link TaskRecord#weight}s.
     *
     * @param keyPool shared by the tasks that wait behind their keys; one key takes at most half of what is left
     * @param keyFloor what a key may always hold
     * @param nameShare shared by the names that can't run, with the tasks behind their keys
     * @param deferLinesAt not a weight: the length of commit metadata past which long lines go back to Kafka
     */
    record BufferLimits(int keyPool, int keyFloor, int nameShare, int deferLinesAt) {
        /** One node may own them all, so more partitions get less each. */
        static BufferLimits of(int partitions) {
            int parts = Math.max(8, partitions);
            return new BufferLimits(16_384 / parts, 16, 4096 / parts, OffsetCommit.MAX_METADATA / 2);
        }

        /** The partition's part of what the lanes of a queue that reads ahead share. */
        int lanePool() {
            return 4 * nameShare;
        }

        /** The longest commit metadata. A checkpoint that needs more is written apart. */
        int maxMetadata() {
            return 2 * deferLinesAt;
        }
    }

    private static final class KeyLine {
        final Deque<PendingTask> tasks = new ArrayDeque<>(2);
        int weight;

        /** No task of it has finished since the last look for stalled lines. */
        boolean unmoved;
    }

    private final BufferLimits limits;
    private final NavigableMap<Long, PendingTask> tasks = new TreeMap<>();
    private final Map<Long, KeyLine> lines = new HashMap<>();
    private final Map<Long, Integer> readyByName = new HashMap<>();

    /** Ready tasks that were evicted count apart, so that retries and new tasks each get their share. */
    private final Map<Long, Integer> returnedByName = new HashMap<>();

    private int returned;
    private int asleep;
    private int weight;
    private int behindKeys;
    private int fromKeyBacklogs;
    /** Null until the partition is assigned. */
    private @Nullable Lanes lanes;

    /** As {@link NodePressure#memoryFull}. */
    private boolean nodeIsFull;

    PartitionBuffer(BufferLimits limits) {
        this.limits = limits;
    }

    void joinLanes(Lanes ofQueue) {
        lanes = ofQueue;
    }

    void leaveLanes() {
        tasks.values().forEach(pending -> lanes().remove(pending));
    }

    Lanes lanes() {
        return requireNonNull(lanes);
    }

    void setNodeIsFull(boolean full) {
        nodeIsFull = full;
    }

    /** Returns whether the task is free to run, which it isn't behind an earlier one with its key. */
    boolean add(PendingTask pending) {
        tasks.put(pending.offset, pending);
        weight += pending.weight;
        fromKeyBacklogs += pending.fromKeyBacklog ? pending.weight : 0;
        lanes().add(pending);
        if (pending.task.key() == null) {
            return true;
        }
        KeyLine line = lines.computeIfAbsent(pending.keyHash, hash -> new KeyLine());
        line.tasks.add(pending);
        line.weight += pending.weight;
        if (line.tasks.size() > 1) {
            countBehind(line, pending.weight);
        }
        return line.tasks.size() == 1;
    }

    /** Removes a task that was free to run, and returns the one that it frees. */
    @Nullable
    PendingTask remove(PendingTask pending) {
        forget(pending);
        if (pending.task.key() == null) {
            return null;
        }
        KeyLine line = requireNonNull(lines.get(pending.keyHash));
        line.tasks.removeFirst();
        line.unmoved = false;
        line.weight -= pending.weight;
        PendingTask next = line.tasks.peekFirst();
        if (next == null) {
            lines.remove(pending.keyHash);
        } else {
            behindKeys -= next.weight;
        }
        return next;
    }

    private void forget(PendingTask pending) {
        tasks.remove(pending.offset);
        weight -= pending.weight;
        fromKeyBacklogs -= pending.fromKeyBacklog ? pending.weight : 0;
        lanes().remove(pending);
    }

    /** Whether a task with this key has an attempt, at any priority. */
    boolean keyRuns(String key) {
        for (Priority priority : Priority.values()) {
            KeyLine line = lines.get(Checkpoint.hash(key, priority));
            if (line != null && line.tasks.getFirst().state == PendingTask.State.RUNNING) {
                return true;
            }
        }
        return false;
    }

    boolean hasRoomForKeyBacklogs() {
        return fromKeyBacklogs < limits.keyPool() * 3 / 2;
    }

    /** The keys that have at least twice their floor in memory. */
    List<Long> longLines() {
        return lines.keySet().stream()
                .filter(key -> keyWeight(key) >= 2 * limits.keyFloor())
                .toList();
    }

    /** The keys with tasks behind a first one that was the first at the last call too. */
    List<Long> stalledLines() {
        List<Long> stalled = new ArrayList<>();
        lines.forEach((key, line) -> {
            if (line.unmoved && line.tasks.size() > 1) {
                stalled.add(key);
            }
            line.unmoved = true;
        });
        return stalled;
    }

    /** Forgets the tasks of a key that lie past this weight, and returns them in order. */
    Deque<PendingTask> cut(long key, int keptWeight) {
        KeyLine line = requireNonNull(lines.get(key));
        Deque<PendingTask> cut = new ArrayDeque<>();
        while (line.weight - line.tasks.getLast().weight >= keptWeight) {
            PendingTask pending = line.tasks.removeLast();
            forget(pending);
            line.weight -= pending.weight;
            countBehind(line, -pending.weight);
            cut.addFirst(pending);
        }
        return cut;
    }

    /** The tasks that wait behind a ready one count towards its name too. */
    void countReady(PendingTask pending, int sign) {
        returned += pending.backFromEviction ? sign * pending.weight : 0;
        countName(pending, sign * (pending.task.key() == null ? pending.weight : keyWeight(pending.keyHash)));
    }

    private void countBehind(KeyLine line, int change) {
        behindKeys += change;
        if (line.tasks.getFirst().state == PendingTask.State.READY) {
            countName(line.tasks.getFirst(), change);
        }
    }

    private void countName(PendingTask pending, int change) {
        (pending.backFromEviction ? returnedByName : readyByName)
                .merge(pending.nameHash, change, (sum, more) -> sum + more == 0 ? null : sum + more);
    }

    void countAsleep(PendingTask pending, int sign) {
        asleep += sign * pending.weight;
    }

    boolean hasRoomToSleep() {
        return asleep < (nodeIsFull ? limits.keyFloor() : limits.keyPool() / 2);
    }

    /** Whether the key's first task is waiting out a backoff. */
    boolean keySleeps(long key) {
        KeyLine line = asleep == 0 ? null : lines.get(key);
        return line != null && line.tasks.getFirst().state == PendingTask.State.SLEEPING;
    }

    /** A sleeping key has no floor, since there may be any number of those. */
    boolean keyIsFull(long key) {
        return keyWeight(key) >= Math.max(keySleeps(key) ? 1 : limits.keyFloor(), poolLeft());
    }

    /** A key that was cut waits until its floor runs low, or it would only be cut again. */
    boolean keyIsLow(long key, boolean wasCut) {
        return keyWeight(key) < Math.max(limits.keyFloor() / 2, wasCut ? 0 : poolLeft() / 4);
    }

    int poolLeft() {
        return nodeIsFull ? 0 : limits.keyPool() - behindKeys;
    }

    /** The weight of the tasks that sleep, wait behind keys, or count towards one of these names. Some may count twice. */
    int blockedWeight(List<String> names) {
        return behindKeys
                + asleep
                + names.stream()
                        .map(Checkpoint::hash)
                        .mapToInt(name -> readyByName.getOrDefault(name, 0) + returnedByName.getOrDefault(name, 0))
                        .sum();
    }

    boolean nameHasEnough(long name) {
        return readyByName.getOrDefault(name, 0) >= nameShare();
    }

    boolean nameIsLow(long name) {
        return 2 * readyByName.getOrDefault(name, 0) < nameShare();
    }

    /** Well above its share, so that a catch-up read is used whole. */
    boolean nameIsFull(long name) {
        return readyByName.getOrDefault(name, 0) >= 4 * nameShare();
    }

    boolean wantsReturned(long name) {
        return 2 * returnedByName.getOrDefault(name, 0) < shareAmong(returnedByName);
    }

    boolean takesReturned(long name) {
        return returnedByName.getOrDefault(name, 0) < shareAmong(returnedByName);
    }

    int returnedWeight() {
        return returned;
    }

    private int nameShare() {
        return shareAmong(readyByName);
    }

    private int shareAmong(Map<Long, Integer> names) {
        return Math.max(limits.keyFloor() / 2, nodeIsFull ? 0 : limits.nameShare() / Math.max(1, names.size()));
    }

    private int keyWeight(long key) {
        KeyLine line = lines.get(key);
        return line == null ? 0 : line.weight;
    }

    boolean has(long offset) {
        return tasks.containsKey(offset);
    }

    int weight() {
        return weight;
    }

    /** In the order of their offsets. */
    Collection<PendingTask> tasks() {
        return tasks.values();
    }
}
