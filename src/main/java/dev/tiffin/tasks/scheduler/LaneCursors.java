package dev.tiffin.tasks.scheduler;

import dev.tiffin.api.Priority;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Where each of a partition's lane backlogs must be read next. Those that share a read come to share a cursor, so a read
 * moves any number of them along in one step.
 */
final class LaneCursors {
    /** One read in this many is for a lower priority, and one in this many leaves the sweep. */
    private static final int OUT_OF_TURN = 4;

    static final class Cursor {
        private final Map<Priority, Integer> wanting = new EnumMap<>(Priority.class);
        private long position;
        private int members;
        private @Nullable Cursor mergedInto;

        /** The one that now stands for this. */
        Cursor current() {
            Cursor current = this;
            while (current.mergedInto != null) {
                current = current.mergedInto;
            }
            return current;
        }

        long position() {
            return position;
        }
    }

    /** The reads that one priority wants. */
    private static final class WantedReads {
        final NavigableSet<Long> positions = new TreeSet<>();
        private long sweptTo;
        private long visited;
        private int turn;

        /** A sweep merges the cursors. The reads between are for those that a long sweep would keep waiting. */
        long next(long limit) {
            NavigableSet<Long> readable = positions.headSet(limit, false);
            turn = (turn + 1) % OUT_OF_TURN;
            if (turn == 0) {
                visited = firstFrom(readable, visited + 1);
                return visited;
            }
            sweptTo = firstFrom(readable, sweptTo);
            return sweptTo;
        }

        private static long firstFrom(NavigableSet<Long> positions, long from) {
            Long ahead = positions.ceiling(from);
            return ahead != null ? ahead : positions.first();
        }

        void read(long from, long to) {
            visited = from == visited ? to : visited;
        }
    }

    private final NavigableMap<Long, Cursor> byPosition = new TreeMap<>();
    private final Map<Priority, WantedReads> wanted = new EnumMap<>(Priority.class);
    private int reads;

    Cursor join(long position) {
        Cursor cursor = byPosition.computeIfAbsent(position, any -> new Cursor());
        cursor.position = position;
        cursor.members++;
        return cursor;
    }

    /** For a member that wants no read. */
    void leave(Cursor cursor) {
        if (--cursor.members == 0) {
            byPosition.remove(cursor.position);
        }
    }

    /** Changes how many of the cursor's members want a read. */
    void want(Cursor cursor, Priority priority, int change) {
        if (cursor.wanting.merge(priority, change, (sum, more) -> sum + more == 0 ? null : sum + more) == null) {
            readsOf(priority).positions.remove(cursor.position);
        } else {
            readsOf(priority).positions.add(cursor.position);
        }
    }

    /** Moves every cursor that lies within a read to its end. */
    void advance(long from, long to) {
        Map<Long, Cursor> passed = byPosition.subMap(from, true, to, true);
        if (passed.isEmpty()) {
            return;
        }
        Cursor largest = Collections.max(passed.values(), Comparator.comparingInt(cursor -> cursor.members));
        for (Cursor cursor : passed.values()) {
            if (!cursor.equals(largest)) {
                cursor.mergedInto = largest;
                largest.members += cursor.members;
                cursor.wanting.forEach((priority, count) -> largest.wanting.merge(priority, count, Integer::sum));
            }
        }
        passed.clear();
        largest.position = to;
        byPosition.put(to, largest);
        for (Priority priority : largest.wanting.keySet()) {
            WantedReads ofPriority = readsOf(priority);
            ofPriority.positions.subSet(from, true, to, true).clear();
            ofPriority.positions.add(to);
            ofPriority.read(from, to);
        }
    }

    /** Where to read next, if a read is wanted below {@code limit}. */
    OptionalLong nextRead(long limit) {
        List<WantedReads> levels = wanted.values().stream()
                .filter(level -> level.positions.lower(limit) != null)
                .toList();
        if (levels.isEmpty()) {
            return OptionalLong.empty();
        }
        reads = (reads + 1) % (2 * OUT_OF_TURN);
        int level = reads == 0 ? 2 : reads == OUT_OF_TURN ? 1 : 0;
        return OptionalLong.of(levels.get(Math.min(level, levels.size() - 1)).next(limit));
    }

    private WantedReads readsOf(Priority priority) {
        return wanted.computeIfAbsent(priority, any -> new WantedReads());
    }
}
