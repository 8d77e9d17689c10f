package dev.tiffin.tasks.checkpoint;

import static java.util.Objects.requireNonNull;

import dev.tiffin.api.Priority;
import dev.tiffin.tasks.model.FetchedTask;
import dev.tiffin.tasks.model.TaskRecord;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * What a partition's commit says. Below {@code frontier} a task is finished unless a run, a backlog or an evicted task
 * covers it. From there on nothing is finished.
 *
 * @param ranInNode tasks were running in the node's own JVM, so if this is the last commit, one of them may have killed it
 * @param deferred how many tasks the backlogs cover
 * @param defersFlowTasks the backlogs may cover a task with a flow. The first release can read neither its name nor its key,
 *     and would take it for finished. It refuses a commit that says this, and so reads all from the offset again.
 */
public record Checkpoint(
        long frontier,
        List<OffsetRun> runs,
        List<EvictedTask> evicted,
        List<BacklogStart> backlogs,
        long deferred,
        boolean ranInNode,
        boolean defersFlowTasks) {

    /** One whose backlogs cover no task with a flow. */
    public Checkpoint(
            long frontier,
            List<OffsetRun> runs,
            List<EvictedTask> evicted,
            List<BacklogStart> backlogs,
            long deferred,
            boolean ranInNode) {
        this(frontier, runs, evicted, backlogs, deferred, ranInNode, false);
    }
    /** Unfinished tasks at consecutive offsets, in the order of their offsets. */
    public record OffsetRun(long start, int length, RetryState retryState) {
        long end() {
            return start + length;
        }

        /** Gives each task's offset. */
        public void forEach(BiConsumer<Long, RetryState> task) {
            LongStream.range(start, end()).forEach(offset -> task.accept(offset, retryState));
        }

        /** Adds a task that lies after all of the runs. */
        public static void extend(List<OffsetRun> runs, long offset, RetryState retryState) {
            OffsetRun last = runs.isEmpty() ? null : runs.get(runs.size() - 1);
            if (last != null && last.end() == offset && last.retryState.equals(retryState)) {
                runs.set(runs.size() - 1, new OffsetRun(last.start, last.length + 1, retryState));
            } else {
                runs.add(new OffsetRun(offset, 1, retryState));
            }
        }
    }

    /**
     * What has happened to a task since it was read.
     *
     * @param crashes how many crashes in a row it was running in
     * @param running it was running in the node's own JVM
     * @param notBefore the end of its backoff, or 0
     */
    public record RetryState(int failures, int crashes, boolean running, long notBefore) {
        public static final RetryState FRESH = new RetryState(0, 0, false, 0);
    }

    /**
     * A waiting task that is not in memory. It is the first unfinished one of its key. They are listed by offset.
     *
     * @param keyHash 0 if it has no key
     */
    public record EvictedTask(long offset, RetryState retryState, long keyHash, long idHash) {}

    /**
     * Every task from {@code start} on whose key or lane has this hash is unfinished.
     *
     * @param contents of a {@link BacklogKind#LANE}
     */
    public record BacklogStart(
            BacklogKind kind,
            long hash,
            long start,
            @Nullable LaneContents contents) {
        public BacklogStart(BacklogKind kind, long hash, long start) {
            this(kind, hash, start, null);
        }

        public static BacklogStart of(long start, LaneContents contents) {
            return new BacklogStart(BacklogKind.LANE, contents.lane().hash(), start, contents);
        }

        /** For a lane: whether it holds keyed tasks, which later tasks with those keys must wait for. */
        public boolean hasKeys() {
            return contents == null ? kind == BacklogKind.KEYED_NAME : contents.keyed();
        }

        BacklogId id() {
            return new BacklogId(kind == BacklogKind.KEY, hash);
        }

        /** Empty if all its tasks lie below this offset. */
        private Optional<BacklogStart> from(long beginning) {
            long first = Math.max(start, beginning);
            if (contents == null) {
                return Optional.of(new BacklogStart(kind, hash, first));
            }
            long tasks = Math.min(contents.tasks, contents.last + 1 - first);
            return Optional.of(of(first, new LaneContents(contents.lane, contents.keyed, tasks, contents.last)))
                    .filter(any -> first <= contents.last);
        }
    }

    record BacklogId(boolean ofKey, long hash) {}

    /** What a new owner could otherwise learn only by reading the backlog. {@code last} is its last task's offset. */
    public record LaneContents(LaneId lane, boolean keyed, long tasks, long last) {}

    public enum BacklogKind {
        KEY,
        /** A lane of which only the hash is given. In a queue with no priorities or groups, a lane is a name. */
        NAME,
        /** The same, and it holds keyed tasks. */
        KEYED_NAME,
        LANE
    }

    /** For a task with a key. A key has an order of its own at each priority. */
    public static long keyHash(TaskRecord task) {
        return hash(requireNonNull(task.key()), task.flow().priority());
    }

    public static long hash(String text, Priority priority) {
        return switch (priority) {
            case NORMAL -> hash(text);
            case HIGH -> hash(text) + 1;
            case LOW -> hash(text) + 2;
        };
    }

    /** Of a key, a name or an id: 64-bit FNV-1a over the UTF-16 units, then mixed. It is stored, so it can never change. */
    public static long hash(String text) {
        long hash = 0xcbf29ce484222325L;
        for (int i = 0; i < text.length(); i++) {
            hash = (hash ^ text.charAt(i)) * 0x100000001b3L;
        }
        hash = (hash ^ hash >>> 32) * 0x9e3779b97f4a7c15L;
        return hash ^ hash >>> 29;
    }

    /** Nothing from this offset on is finished. */
    public static Checkpoint at(long offset) {
        return new Checkpoint(offset, List.of(), List.of(), List.of(), 0, false);
    }

    /** The lowest unfinished offset, which is the one to commit. */
    public long offset() {
        long lowest = runs.isEmpty() ? frontier : runs.get(0).start();
        lowest = evicted.isEmpty() ? lowest : Math.min(lowest, evicted.get(0).offset());
        return Math.min(
                lowest, backlogs.stream().mapToLong(BacklogStart::start).min().orElse(frontier));
    }

    /** How many tasks are unfinished in a log that ends at {@code end}. */
    public long unfinished(long end) {
        return Math.max(0, end - frontier)
                + deferred
                + evicted.size()
                + runs.stream().mapToLong(OffsetRun::length).sum();
    }

    /** Tells the partition's records that are not finished. Making it walks the whole checkpoint. */
    public Predicate<FetchedTask> unfinishedTasks() {
        Set<Long> listed = new HashSet<>();
        runs.forEach(run -> run.forEach((offset, retryState) -> listed.add(offset)));
        evicted.forEach(task -> listed.add(task.offset()));
        Map<BacklogId, Long> starts =
                backlogs.stream().collect(Collectors.toMap(BacklogStart::id, BacklogStart::start, Math::min));
        return record -> {
            TaskRecord task = record.task();
            long ofLane =
                    starts.getOrDefault(new BacklogId(false, LaneId.of(task).hash()), frontier);
            long ofKey =
                    task.key() == null ? frontier : starts.getOrDefault(new BacklogId(true, keyHash(task)), frontier);
            return record.offset() >= Math.min(ofLane, ofKey) || listed.contains(record.offset());
        };
    }

    /** Without the failures and backoffs of any but the first so many runs. */
    Checkpoint withRetriesOfFirst(int count) {
        List<OffsetRun> plainer = new ArrayList<>(runs.subList(0, count));
        for (OffsetRun run : runs.subList(count, runs.size())) {
            run.forEach(
                    (offset, was) -> OffsetRun.extend(plainer, offset, new RetryState(0, was.crashes, was.running, 0)));
        }
        return new Checkpoint(frontier, plainer, evicted, backlogs, deferred, ranInNode, defersFlowTasks);
    }

    /** Fits this to the log as it is. A purge moves its beginning; a frontier past its end is not to be trusted. */
    public Checkpoint within(long beginning, long end) {
        if (frontier > end || frontier <= beginning) {
            return new Checkpoint(beginning, List.of(), List.of(), List.of(), 0, ranInNode);
        }
        List<OffsetRun> kept = runs.stream()
                .filter(run -> run.end() > beginning)
                .map(run -> run.start() >= beginning
                        ? run
                        : new OffsetRun(beginning, (int) (run.end() - beginning), run.retryState()))
                .toList();
        List<BacklogStart> backlogStarts = backlogs.stream()
                .flatMap(backlog -> backlog.from(beginning).stream())
                .toList();
        List<EvictedTask> waiting =
                evicted.stream().filter(task -> task.offset() >= beginning).toList();
        return new Checkpoint(
                frontier,
                kept,
                waiting,
                backlogStarts,
                Math.min(deferred, frontier - beginning),
                ranInNode,
                defersFlowTasks);
    }
}
