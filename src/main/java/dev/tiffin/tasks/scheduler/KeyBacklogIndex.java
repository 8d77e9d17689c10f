package dev.tiffin.tasks.scheduler;

import dev.tiffin.tasks.checkpoint.Checkpoint.BacklogKind;
import dev.tiffin.tasks.checkpoint.Checkpoint.BacklogStart;
import dev.tiffin.tasks.checkpoint.CheckpointJournal;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The backlogs of a partition's keys, of which there may be very many. Those that want a catch-up read are grouped by where
 * it must start. Groups that share a read merge, so a read moves any number of backlogs along in one step.
 */
final class KeyBacklogIndex {
    /** The tasks of one key that were left in Kafka: all of them from its start up to the frontier. */
    static final class KeyBacklog {
        final long key;
        /** What a checkpoint says. No task of the key lies between this and its {@link #position}. */
        private long start;
        /** Past this, the key has only tasks that lanes' backlogs hold. */
        private long last;
        /** The key has a backlog only because its tasks come faster than they run. */
        private boolean busy;

        private boolean stuck;
        private boolean wasCut;
        private @Nullable ReadGroup group;

        private KeyBacklog(long key, long start) {
            this.key = key;
            this.start = start;
        }

        void holds(long offset) {
            last = Math.max(last, offset);
        }

        /** Where its next read starts. */
        long position() {
            return group == null ? start : group.position;
        }

        /** The key's first task is stuck, so no more of the key is read until that finishes. */
        boolean stuck() {
            return stuck;
        }

        void unstick() {
            stuck = false;
        }

        /** Some of its tasks were in memory, and were given back to make the commits smaller. */
        boolean wasCut() {
            return wasCut;
        }

        void markCut() {
            wasCut = true;
        }

        private BacklogStart toStart() {
            return new BacklogStart(BacklogKind.KEY, key, start);
        }
    }

    private static final class ReadGroup {
        private final Set<KeyBacklog> members = new LinkedHashSet<>(2);
        private long position;

        ReadGroup(long position) {
            this.position = position;
        }
    }

    private final Map<Long, KeyBacklog> byKey = new HashMap<>();
    private final NavigableSet<KeyBacklog> byStart = new TreeSet<>(
            Comparator.<KeyBacklog>comparingLong(backlog -> backlog.start).thenComparingLong(backlog -> backlog.key));
    private final NavigableMap<Long, ReadGroup> groups = new TreeMap<>();
    private final Set<ReadGroup> longestWaiting = new LinkedHashSet<>();
    private final CheckpointJournal journal;
    private int busy;
    private long sweptTo;
    private boolean sweeping;

    KeyBacklogIndex(CheckpointJournal journal) {
        this.journal = journal;
    }

    @Nullable
    KeyBacklog get(long key) {
        return byKey.isEmpty() ? null : byKey.get(key);
    }

    /** Makes the key's backlog start here, and creates it if there is none. It then wants no read. */
    KeyBacklog startAt(long key, long offset, boolean onlyBusy) {
        KeyBacklog backlog = byKey.get(key);
        if (backlog == null) {
            backlog = new KeyBacklog(key, offset);
            backlog.busy = onlyBusy;
            busy += onlyBusy ? 1 : 0;
            byKey.put(key, backlog);
        } else {
            leaveGroup(backlog);
            if (backlog.start == offset) {
                return backlog;
            }
            byStart.remove(backlog);
            backlog.start = offset;
        }
        byStart.add(backlog);
        journal.backlogMoved(backlog.toStart());
        return backlog;
    }

    /** All that it held below this offset has been taken. */
    void pass(KeyBacklog backlog, long offset) {
        if (offset > backlog.last) {
            end(backlog);
        } else {
            startAt(backlog.key, offset, false);
        }
    }

    /** It no longer counts among the busy ones. */
    void markStuck(KeyBacklog backlog) {
        wantRead(backlog, false);
        backlog.stuck = true;
        busy -= backlog.busy ? 1 : 0;
        backlog.busy = false;
    }

    void wantRead(KeyBacklog backlog, boolean wanted) {
        if (wanted && backlog.group == null) {
            backlog.group = groups.computeIfAbsent(backlog.start, ReadGroup::new);
            backlog.group.members.add(backlog);
            longestWaiting.add(backlog.group);
        } else if (!wanted && backlog.group != null) {
            startAt(backlog.key, backlog.position(), false);
        }
    }

    private void leaveGroup(KeyBacklog backlog) {
        ReadGroup group = backlog.group;
        backlog.group = null;
        if (group != null && group.members.remove(backlog) && group.members.isEmpty()) {
            groups.remove(group.position);
            longestWaiting.remove(group);
        }
    }

    /** By turns the group that has waited longest, and the next of a sweep through the partition, which merges them. */
    OptionalLong nextRead() {
        if (longestWaiting.isEmpty()) {
            return OptionalLong.empty();
        }
        sweeping = !sweeping;
        Map.Entry<Long, ReadGroup> ahead = groups.ceilingEntry(sweptTo);
        ReadGroup group = sweeping
                ? (ahead != null ? ahead : groups.firstEntry()).getValue()
                : longestWaiting.iterator().next();
        sweptTo = sweeping ? group.position : sweptTo;
        longestWaiting.remove(group);
        longestWaiting.add(group);
        return OptionalLong.of(group.position);
    }

    /** Moves along the groups that a read has passed, and ends the backlogs that have reached the frontier. */
    void advance(long from, long to, long frontier) {
        Map<Long, ReadGroup> passed = groups.subMap(from, true, to, true);
        if (!passed.isEmpty()) {
            ReadGroup largest =
                    Collections.max(passed.values(), Comparator.comparingInt(group -> group.members.size()));
            for (ReadGroup group : passed.values()) {
                longestWaiting.remove(group);
                if (!group.equals(largest)) {
                    group.members.forEach(backlog -> backlog.group = largest);
                    largest.members.addAll(group.members);
                }
            }
            passed.clear();
            largest.position = to;
            groups.put(to, largest);
            longestWaiting.add(largest);
        }
        List.copyOf(groups.tailMap(frontier).values())
                .forEach(group -> List.copyOf(group.members).forEach(this::end));
        startingIn(frontier - 1, Long.MAX_VALUE).forEach(this::end);
    }

    private void end(KeyBacklog backlog) {
        leaveGroup(backlog);
        byKey.remove(backlog.key);
        byStart.remove(backlog);
        busy -= backlog.busy ? 1 : 0;
        journal.backlogEnded(backlog.toStart());
    }

    /** A copy of those that start after the one offset, and at the other or before. */
    List<KeyBacklog> startingIn(long after, long through) {
        KeyBacklog last = new KeyBacklog(Long.MAX_VALUE, through);
        return List.copyOf(byStart.subSet(new KeyBacklog(Long.MAX_VALUE, after), false, last, true));
    }

    long firstStart() {
        return byStart.isEmpty() ? Long.MAX_VALUE : byStart.first().start;
    }

    Stream<BacklogStart> starts() {
        return byStart.stream().map(KeyBacklog::toStart);
    }

    int size() {
        return byKey.size();
    }

    int busy() {
        return busy;
    }
}
