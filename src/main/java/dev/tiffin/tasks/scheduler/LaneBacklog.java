package dev.tiffin.tasks.scheduler;

import dev.tiffin.api.Priority;
import dev.tiffin.tasks.checkpoint.Checkpoint.BacklogKind;
import dev.tiffin.tasks.checkpoint.Checkpoint.BacklogStart;
import dev.tiffin.tasks.checkpoint.Checkpoint.LaneContents;
import dev.tiffin.tasks.checkpoint.LaneId;
import dev.tiffin.tasks.model.FetchedTask;
import dev.tiffin.tasks.scheduler.LaneCursors.Cursor;
import org.jspecify.annotations.Nullable;

/** The tasks of one lane that were left in one partition: all of them from its start on. It takes the same memory however long it grows. */
final class LaneBacklog {
    /** A read that takes longer may be stuck on a partition with no leader, so the lane turns to its other backlogs. */
    private static final long QUOTA_LIFE_MS = 1000;

    final OffsetTracker tracker;
    final long hash;
    private final LaneCursors cursors;

    /** Null until a record is seen, if the checkpoint gave only the hash. */
    @Nullable
    LaneId id;
    /** Null while that is so, or the partition starts no tasks. */
    @Nullable
    Lane lane;

    /** No task of the lane lies between this and its {@link #position}. */
    private long start;
    /** Nor does any lie past this. */
    private long last;

    private long tasks;
    private boolean keyed;
    private Cursor cursor;

    /** Of the last task that was seen at its front. They stand for the next one. */
    private int taskWeight = 1;

    private long dueAt;

    /** The weight that it has been asked to bring into memory. While it has any, it wants a read. */
    private int quota;

    private long quotaGivenAt;
    private Priority wantedAs = Priority.NORMAL;
    private long notBefore;
    /** The backlog that has an earlier task of its first task's key, and where that one stood. */
    private @Nullable LaneBacklog awaited;

    private long awaitedAt;

    /** One that begins at this record, but does not yet hold it. */
    LaneBacklog(OffsetTracker tracker, LaneCursors cursors, long hash, FetchedTask first) {
        this.tracker = tracker;
        this.cursors = cursors;
        this.hash = hash;
        this.start = first.offset();
        this.cursor = cursors.join(start);
        seeAtFront(first);
    }

    LaneBacklog(OffsetTracker tracker, LaneCursors cursors, BacklogStart stored, long frontier) {
        LaneContents contents = stored.contents();
        this.tracker = tracker;
        this.cursors = cursors;
        this.hash = stored.hash();
        this.start = stored.start();
        this.cursor = cursors.join(start);
        this.id = contents == null ? null : contents.lane();
        this.last = contents == null ? frontier - 1 : contents.last();
        this.tasks = contents == null ? 0 : contents.tasks();
        this.keyed = stored.hasKeys();
    }

    /** With {@code whole} it says what the lane is, which the first release can't read. */
    BacklogStart toStart(boolean whole) {
        return whole && id != null
                ? BacklogStart.of(start, new LaneContents(id, keyed, tasks, last))
                : new BacklogStart(keyed ? BacklogKind.KEYED_NAME : BacklogKind.NAME, hash, start);
    }

    void append(FetchedTask record) {
        last = record.offset();
        tasks++;
        keyed |= record.task().key() != null;
    }

    /** Its first task, which the read that is being applied has brought, leaves it. */
    void removeFirst(FetchedTask record) {
        seeAtFront(record);
        start = record.offset() + 1;
        tasks = Math.max(0, tasks - 1);
    }

    /** Leaves the rest, from this record on, for a later read. */
    void stopAt(FetchedTask record) {
        seeAtFront(record);
        setQuota(0);
        cursors.leave(cursor());
        start = record.offset();
        cursor = cursors.join(start);
    }

    private void seeAtFront(FetchedTask record) {
        taskWeight = record.task().weight();
        dueAt = record.task().dueAt();
        awaited = null;
    }

    void waitUntil(long time) {
        notBefore = time;
    }

    void waitFor(LaneBacklog other) {
        awaited = other;
        awaitedAt = other.position();
    }

    /** The backlog that must move before a read of this one is of use, if any. */
    @Nullable
    LaneBacklog awaited() {
        return awaited != null && !awaited.ended() && awaited.position() == awaitedAt ? awaited : null;
    }

    boolean mayGetQuota(long now) {
        return quota == 0 && notBefore <= now;
    }

    void giveQuota(int weight, long now) {
        quotaGivenAt = now;
        setQuota(weight);
    }

    void setQuota(int weight) {
        if (quota == 0 && weight > 0) {
            wantedAs = id == null ? Priority.NORMAL : id.priority();
            cursors.want(cursor(), wantedAs, 1);
        } else if (quota > 0 && weight <= 0) {
            cursors.want(cursor(), wantedAs, -1);
        }
        quota = Math.max(0, weight);
    }

    int quota() {
        return quota;
    }

    /** The weight that is on its way into memory. */
    int expectedWeight(long now) {
        return quota == 0 || now - quotaGivenAt > QUOTA_LIFE_MS ? 0 : weightFor(quota);
    }

    /** What a quota would bring: a task at the least, and no more than there is. */
    int weightFor(int anyQuota) {
        return (int) Math.max(taskWeight, Math.min(anyQuota, tasks == 0 ? anyQuota : tasks * taskWeight));
    }

    void end() {
        setQuota(0);
        cursors.leave(cursor());
        start = Long.MAX_VALUE;
    }

    boolean ended() {
        return start == Long.MAX_VALUE;
    }

    boolean isEmpty() {
        return position() > last;
    }

    /** Where its next read starts. While it moves along with a read, that is the read's end. */
    long position() {
        return cursor().position();
    }

    private Cursor cursor() {
        cursor = cursor.current();
        return cursor;
    }

    long start() {
        return start;
    }

    /** Tasks whose records a purge has deleted are never counted off, so it is limited to the records that are left. */
    long tasks() {
        return Math.min(tasks, Math.max(0, last + 1 - position()));
    }

    long dueAt() {
        return dueAt;
    }
}
