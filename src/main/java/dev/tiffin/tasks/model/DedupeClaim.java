package dev.tiffin.tasks.model;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tiffin.api.DedupeUntil;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that have started with one de-duplication key. Each task is judged as it is about to start, by when it was
 * submitted, so a backlog doesn't change which are duplicates.
 *
 * @param id with {@code token} and {@code batch}, of a task with no {@code dedupe_until}. It holds the key for as long as the
 *     claim is kept.
 * @param holders the latest tasks that had a {@code dedupe_until}, oldest first
 * @param releases rises each time a holder lets go. A submit notes it, which orders the two without any clock.
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record DedupeClaim(
        int format,
        @Nullable String id,
        @Nullable Long token,
        @Nullable String batch,
        List<Holder> holders,
        @Nullable Long releases) {

    /** A claim with no {@link #holders} has format 1, which every release reads. */
    public static final int FORMAT = 2;

    public static final DedupeClaim NONE = new DedupeClaim(1, null, null, null, List.of(), null);

    /** Stands for {@link #releases} that a submit could not read. Such a task may have come after any of them. */
    public static final long UNREAD = Long.MAX_VALUE;

    /** A holder's end reaches the store a little after it happens, so a task this new waits for its verdict. */
    static final long END_GRACE_MS = 1000;

    private static final int MAX_HOLDERS = 8;

    public DedupeClaim {
        holders = requireNonNullElse(holders, List.of());
    }

    /**
     * A task that has started with a {@code dedupe_until}.
     *
     * @param window its {@code dedupe_until}, if that is a duration
     * @param release null while it runs under {@code ended}, and for a duration
     */
    public record Holder(
            String id,
            String name,
            long token,
            long submittedAt,
            @Nullable String batch,
            @Nullable Duration window,
            @Nullable Release release) {

        boolean is(TaskRecord task) {
            return token == task.history().token() && id.equals(task.id());
        }

        boolean awaitsEnd() {
            return window == null && release == null;
        }

        boolean covers(TaskRecord task, QueueSpec queue) {
            long theirs = task.history().submittedAt();
            if (window != null) {
                return Math.abs(theirs - submittedAt) < window.toMillis();
            }
            long seen = task.flow().releasesSeen();
            // A purged task may be deleted from Kafka with no end.
            return release == null
                    ? seen != UNREAD && !queue.purged(name, submittedAt)
                    : seen < release.number && theirs < release.at;
        }
    }

    /** When a holder let go. {@code number} is the claim's {@link #releases} afterwards. */
    public record Release(long number, long at) {}

    /** What becomes of the task instead, if it must not start now. */
    public Optional<TaskOutcome> refusal(TaskRecord task, int attempt, QueueSpec queue, long now) {
        if (isHeldBy(task) || (attempt > 1 && task.flow().dedupeUntil() != null)) {
            return Optional.empty();
        }
        if (id != null) {
            return Optional.of(duplicate(task, id, batch));
        }
        long submittedAt = task.history().submittedAt();
        return holders.stream()
                .filter(holder -> holder.covers(task, queue))
                .min(Comparator.comparing(Holder::awaitsEnd))
                .map(holder -> holder.awaitsEnd() && Math.abs(now - submittedAt) < END_GRACE_MS
                        ? new TaskOutcome.RetryInPlace(submittedAt + END_GRACE_MS, null)
                        : duplicate(task, holder.id, holder.batch));
    }

    private static TaskOutcome duplicate(TaskRecord task, String holderId, @Nullable String holderBatch) {
        boolean sameMember =
                holderBatch != null && holderBatch.equals(task.flow().batch()) && holderId.equals(task.id());
        return sameMember ? TaskOutcome.Dropped.RESENT : TaskOutcome.Dropped.duplicateOf(holderId);
    }

    private boolean isHeldBy(TaskRecord task) {
        return isDefaultHolder(task) || holders.stream().anyMatch(holder -> holder.is(task));
    }

    private boolean isDefaultHolder(TaskRecord task) {
        return task.id().equals(id) && Objects.equals(token, task.history().token());
    }

    /** The claim once a task with no {@link #refusal} starts. A redrive takes the key anew, and a retry changes nothing. */
    public DedupeClaim startedBy(TaskRecord task, long now) {
        TaskRecord.History history = task.history();
        DedupeUntil until = task.flow().dedupeUntil();
        if (until == null) {
            return id != null
                    ? this
                    : new DedupeClaim(
                            format, task.id(), history.token(), task.flow().batch(), holders, releases);
        }
        if (holders.stream().anyMatch(holder -> holder.is(task) && holder.submittedAt >= history.submittedAt())) {
            return this;
        }
        List<Holder> kept = new ArrayList<>(holders);
        kept.removeIf(holder -> holder.is(task));
        if (kept.size() >= MAX_HOLDERS) {
            kept.remove(
                    kept.stream().min(Comparator.comparing(Holder::awaitsEnd)).orElseThrow());
        }
        Duration window = until instanceof DedupeUntil.Elapsed elapsed ? elapsed.time() : null;
        kept.add(new Holder(
                task.id(),
                task.name(),
                history.token(),
                history.submittedAt(),
                task.flow().batch(),
                window,
                null));
        DedupeClaim claimed = new DedupeClaim(FORMAT, id, token, batch, kept, releases);
        return until == DedupeUntil.STARTED ? claimed.endedBy(task, now) : claimed;
    }

    /** The claim once this submit or redrive has ended. */
    public DedupeClaim endedBy(TaskRecord task, long now) {
        return released(
                holder ->
                        holder.is(task) && holder.submittedAt <= task.history().submittedAt(),
                now);
    }

    /** The claim once every submit of this id is cancelled. */
    public DedupeClaim cancelled(String taskId, long now) {
        return released(holder -> holder.id.equals(taskId), now);
    }

    private DedupeClaim released(Predicate<Holder> which, long now) {
        Predicate<Holder> letsGo = which.and(Holder::awaitsEnd);
        if (holders.stream().noneMatch(letsGo)) {
            return this;
        }
        // From the time, so that it still rises if the claim expires and is made again.
        Release release = new Release(Math.max(releasesSoFar() + 1, now), now);
        List<Holder> after = holders.stream()
                .map(each -> letsGo.test(each)
                        ? new Holder(each.id, each.name, each.token, each.submittedAt, each.batch, null, release)
                        : each)
                .toList();
        return new DedupeClaim(FORMAT, id, token, batch, after, release.number);
    }

    public long releasesSoFar() {
        return requireNonNullElse(releases, 0L);
    }

    /** The longest duration for which any holder has the key. */
    public Duration longestWindow() {
        return holders.stream()
                .map(holder -> requireNonNullElse(holder.window, Duration.ZERO))
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    /** For a task whose id's status is of another submit, which had this token. */
    public TaskStatus.KeyHolder holderFor(TaskRecord task, long statusToken, QueueSpec queue) {
        if (task.id().equals(id)) {
            return isDefaultHolder(task) ? TaskStatus.KeyHolder.THIS_SUBMIT : TaskStatus.KeyHolder.OTHER_SUBMIT;
        }
        List<Holder> ofId =
                holders.stream().filter(holder -> holder.id.equals(task.id())).toList();
        if (!ofId.isEmpty() && ofId.get(ofId.size() - 1).is(task)) {
            return TaskStatus.KeyHolder.THIS_SUBMIT;
        }
        if (ofId.stream().anyMatch(holder -> !holder.is(task) && holder.covers(task, queue))) {
            return TaskStatus.KeyHolder.OTHER_SUBMIT;
        }
        return ofId.stream().anyMatch(holder -> holder.token == statusToken)
                ? TaskStatus.KeyHolder.RELEASED
                : TaskStatus.KeyHolder.NONE;
    }
}
