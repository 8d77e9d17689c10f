package dev.tiffin.tasks.scheduler;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which of a partition's lane backlogs hold tasks of each key, so that a later task of the key in another lane waits for
 * them. There may be millions of keys, so it is a hash table of plain arrays, with an entry for each key and backlog.
 */
final class LaneKeyIndex {
    static final int SLOT_BYTES = 20;
    private static final int MIN_SLOTS = 16;

    private long[] keys = {};
    private @Nullable LaneBacklog[] backlogs = {};
    /** The offset of the key's last task in the backlog. Once the backlog has passed it, the entry is stale. */
    private long[] lasts = {};

    private int entries;
    private int removedTasks;

    void add(long keyHash, LaneBacklog backlog, long offset) {
        if (4L * entries >= 3L * keys.length) {
            rebuild();
        }
        put(keyHash, backlog, offset);
    }

    private void put(long key, LaneBacklog backlog, long offset) {
        int slot = (int) key & (keys.length - 1);
        while (backlogs[slot] != null && !(keys[slot] == key && backlog.equals(backlogs[slot]))) {
            slot = nextSlot(slot, key);
        }
        entries += backlogs[slot] == null ? 1 : 0;
        keys[slot] = key;
        backlogs[slot] = backlog;
        lasts[slot] = offset;
    }

    /** Each key has its own step, so one that lies in many lanes doesn't slow its neighbours. */
    private int nextSlot(int slot, long key) {
        return (slot + ((int) (key >>> 32) | 1)) & (keys.length - 1);
    }

    /** A backlog of those that match which may hold a task of the key before this offset. */
    @Nullable
    LaneBacklog holder(long key, long offset, Predicate<LaneBacklog> which) {
        if (entries == 0) {
            return null;
        }
        for (int slot = (int) key & (keys.length - 1); ; slot = nextSlot(slot, key)) {
            LaneBacklog backlog = backlogs[slot];
            if (backlog == null
                    || (keys[slot] == key
                            && lasts[slot] >= backlog.start()
                            && backlog.position() <= Math.min(lasts[slot], offset - 1)
                            && which.test(backlog))) {
                return backlog;
            }
        }
    }

    /** A task with a key has left its backlog. Stale entries are dropped once they may be half of all. */
    void taskRemoved() {
        if (++removedTasks > entries / 2 + MIN_SLOTS) {
            rebuild();
        }
    }

    void clear() {
        entries = 0;
        allocate(0);
    }

    private void rebuild() {
        long[] oldKeys = keys;
        @Nullable LaneBacklog[] oldBacklogs = backlogs;
        long[] oldLasts = lasts;
        int live = 0;
        for (int slot = 0; slot < oldKeys.length; slot++) {
            LaneBacklog backlog = oldBacklogs[slot];
            oldBacklogs[slot] = backlog != null && oldLasts[slot] >= backlog.start() ? backlog : null;
            live += oldBacklogs[slot] == null ? 0 : 1;
        }
        entries = 0;
        allocate(Math.max(MIN_SLOTS, Integer.highestOneBit(4 * live)));
        for (int slot = 0; slot < oldKeys.length; slot++) {
            LaneBacklog backlog = oldBacklogs[slot];
            if (backlog != null) {
                put(oldKeys[slot], backlog, oldLasts[slot]);
            }
        }
    }

    private void allocate(int slots) {
        keys = new long[slots];
        backlogs = new LaneBacklog[slots];
        lasts = new long[slots];
        removedTasks = 0;
    }

    int slots() {
        return keys.length;
    }
}
