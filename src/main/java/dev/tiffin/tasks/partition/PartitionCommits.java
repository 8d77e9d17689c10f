package dev.tiffin.tasks.partition;

import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.telemetry.HealthProbe;
import dev.tiffin.tasks.checkpoint.CommitDraft;
import dev.tiffin.tasks.checkpoint.OffsetCommit;
import dev.tiffin.tasks.log.PartitionClaim;
import dev.tiffin.tasks.scheduler.Attempt;
import dev.tiffin.tasks.scheduler.OffsetTracker;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes one partition's commits, and keeps what waits for them. A large checkpoint is written before its commit is
 * ready, so a slow write holds up no other partition. It belongs to the mailbox.
 */
final class PartitionCommits {
    /** Commits or checkpoint writes that fail for this long are not waited for in a drain. */
    static final long CUT_OFF_MS = 5000;

    private static final long WRITE_RETRY_MS = 500;
    private static final long MAX_WRITE_RETRY_MS = 2000;

    private record AwaitedEnd(long offset, Promise<Void> committed) {}

    /** A commit, with the attempts that may start and the tasks that count as finished once the broker has it. */
    record ReadyCommit(OffsetCommit commit, List<Attempt> starts, List<AwaitedEnd> ends) {}

    private final PartitionClaim claim;
    private final OffsetTracker tracker;
    private final CheckpointChain chain;
    private final QueueMailbox mailbox;
    private final HealthProbe writeProbe;
    private final List<Attempt> starts = new ArrayList<>();
    private final List<AwaitedEnd> ends = new ArrayList<>();
    private OffsetCommit last;
    private @Nullable ReadyCommit ready;
    private boolean writing;
    private long nextDraftAt;
    private long failingSince = Long.MAX_VALUE;

    /** {@code inherited} is the commit that the tracker was opened on. */
    PartitionCommits(
            PartitionClaim claim,
            OffsetTracker tracker,
            OffsetCommit inherited,
            CheckpointChain chain,
            QueueMailbox mailbox,
            HealthProbe writeProbe) {
        this.claim = claim;
        this.tracker = tracker;
        this.last = inherited;
        this.chain = chain;
        this.mailbox = mailbox;
        this.writeProbe = writeProbe;
    }

    PartitionClaim claim() {
        return claim;
    }

    /** The attempt is cleared to start once a commit says that it is running. */
    void holdUntilCommitted(Attempt attempt) {
        starts.add(attempt);
    }

    /** Succeeds once a commit says that the task has finished, and fails if the partition moves first. */
    Future<Void> whenCommittedAsFinished(long offset) {
        return Future.future(committed -> ends.add(new AwaitedEnd(offset, committed)));
    }

    /** Whether a task waits to start until a commit that can be made now. */
    boolean urgent(long now) {
        return tracker.awaitsConfirmation() || (!starts.isEmpty() && !writing && now >= nextDraftAt);
    }

    /** Whether it has nothing more to commit. Its last commit may still be on its way. */
    boolean upToDate() {
        return !writing && ready == null && !tracker.changed();
    }

    boolean cannotWrite(long now) {
        return now - failingSince > CUT_OFF_MS;
    }

    /** What to commit now. Its result must come to {@link #stored} or {@link #failed} before the next call. With {@code confirm} there always is something. */
    Optional<ReadyCommit> next(boolean confirm, long now) {
        if (ready == null && !writing && now >= nextDraftAt) {
            tracker.takeCommit(now).ifPresent(draft -> prepare(draft, now));
        }
        ReadyCommit next = ready;
        ready = null;
        if (next != null) {
            last = next.commit();
            failingSince = Long.MAX_VALUE;
            return Optional.of(next);
        }
        // The broker takes a commit only from the owner, even one that says nothing new.
        return confirm || tracker.awaitsConfirmation()
                ? Optional.of(new ReadyCommit(last, List.of(), List.of()))
                : Optional.empty();
    }

    private void prepare(CommitDraft draft, long draftedAt) {
        List<Attempt> started = List.copyOf(starts);
        List<AwaitedEnd> ended =
                ends.stream().filter(end -> tracker.hasFinished(end.offset())).toList();
        if (!(draft instanceof CommitDraft.AfterWrite write)) {
            ready = new ReadyCommit((OffsetCommit) draft, started, ended);
            return;
        }
        writing = true;
        mailbox.when(chain.write(write), (written, now) -> {
            writing = false;
            tracker.checkpointWritten(written.succeeded());
            if (written.succeeded()) {
                ready = new ReadyCommit(written.result(), started, ended);
                writeProbe.succeeded();
            } else {
                failingSince = Math.min(failingSince, draftedAt);
                // Each try makes the whole checkpoint anew.
                nextDraftAt = draftedAt + Math.min(MAX_WRITE_RETRY_MS, WRITE_RETRY_MS + draftedAt - failingSince);
                writeProbe.failed(Problems.describe(written.cause()));
            }
        });
    }

    void stored(ReadyCommit stored, Consumer<Attempt> startCleared) {
        if (tracker.closed()) {
            // The consumer leaves a partition that it has lost out of the commit, so the broker never saw this one.
            return;
        }
        tracker.committed(stored.commit());
        chain.committed(stored.commit());
        starts.subList(0, stored.starts().size()).clear();
        ends.removeAll(stored.ends());
        stored.starts().forEach(startCleared);
        stored.ends().forEach(end -> end.committed().tryComplete());
    }

    void failed() {
        tracker.commitFailed();
    }

    void close() {
        ends.forEach(end -> end.committed().tryFail("the partition has moved"));
    }
}
