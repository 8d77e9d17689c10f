package dev.tiffin.tasks.partition;

import static java.util.Objects.requireNonNull;

import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.telemetry.HealthProbe;
import dev.tiffin.tasks.caps.GroupStart;
import dev.tiffin.tasks.caps.Handover;
import dev.tiffin.tasks.caps.OwnerRecord;
import dev.tiffin.tasks.log.OwnerLog;
import dev.tiffin.tasks.log.TaskLog;
import dev.tiffin.tasks.log.TaskLogRouter;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.scheduler.StartLimits;
import dev.tiffin.tasks.scheduler.TaskScheduler;
import dev.tiffin.tasks.scheduler.UnrecordedStarts;
import dev.tiffin.tasks.scheduler.UnrecordedStarts.UnrecordedStart;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This node's dealings with a queue's {@link OwnerLog}. Once it has every partition, it reads what earlier owners left and
 * writes that it is active. It then records the starts under a slow rate, and at last that it has stopped. Whoever has
 * every partition next has them after all that, and so reads it. It belongs to the mailbox.
 */
final class OwnerTerm {
    private static final Logger LOG = LoggerFactory.getLogger(OwnerTerm.class);
    private static final long RETRY_MS = 250;
    /** A node that can't write its release by then leaves without one, and the next owner waits as after a crash. */
    private static final long RELEASE_MS = 2000;

    private static final long TRIM_EVERY_MS = 10_000;
    /** Records are kept so much longer than they are needed, for a node whose clock is behind. */
    private static final long TRIM_MARGIN_MS = 60_000;

    private static final long NEVER = Long.MAX_VALUE;

    private final TaskScheduler scheduler;
    private final StartLimits limits;
    private final QueueMailbox mailbox;
    private final TaskLogRouter logs;
    private final Duration uncleanWait;
    private final HealthProbe probe;

    /** Where the term is written. There is none before the first term, or after a release. */
    private @Nullable TaskLog log;
    /** The assignment that the term is open on, or is being opened on. */
    private @Nullable QueueAssignment home;

    private long number;
    private boolean open;
    private boolean released;
    /** One call at a time, so that the records keep their order. */
    private boolean calling;

    private long retryAt;
    private long releaseBy = NEVER;
    private long nextTrimAt;

    /** {@code uncleanWait} is how long the tasks of an owner that never said it had stopped may go on. */
    OwnerTerm(TaskScheduler scheduler, QueueMailbox mailbox, TaskLogRouter logs, Duration uncleanWait) {
        this.scheduler = scheduler;
        this.limits = scheduler.startLimits();
        this.mailbox = mailbox;
        this.logs = logs;
        this.uncleanWait = uncleanWait;
        this.probe =
                new HealthProbe("The owner's log of queue " + scheduler.queue().name());
    }

    /** For a node that has every partition. Returns whether the term is open. */
    boolean open(QueueAssignment first, long now) {
        if (!first.equals(home)) {
            suspend();
        }
        if (!open && first.keepConfirmed(now) > now && mayCall(now)) {
            home = first;
            calling = true;
            releaseBy = NEVER;
            mailbox.when(readAll(first.log()), (read, later) -> {
                calling = false;
                if (read.failed()) {
                    failed(read.cause(), later);
                } else if (first.equals(home) && first.keepConfirmed(later) > later) {
                    begin(read.result(), first, now, later);
                }
            });
        }
        return open;
    }

    /** Some partition has gone, so another node may have had them all by the time that this one does again. */
    void suspend() {
        home = null;
        open = false;
    }

    /** A queue that has moved left its earlier terms in another cluster, which may be gone for good. */
    private Future<Handover> readAll(TaskLog first) {
        QueueSpec queue = scheduler.queue();
        List<Future<List<OwnerRecord>>> reads = logs.all().stream()
                .filter(each -> each.equals(first) || each.up())
                .map(each -> each.equals(first)
                        ? each.owners().read(queue)
                        : each.owners().read(queue).otherwise(List.of()))
                .toList();
        return Future.all(reads)
                .compose(all -> mailbox.executeBlocking(() -> Handover.of(reads.stream()
                        .map(Future::result)
                        .flatMap(Collection::stream)
                        .toList())));
    }

    private void begin(Handover handover, QueueAssignment first, long askedAt, long now) {
        boolean own = handover.term() == number;
        if (!own) {
            limits.inherit(handover, uncleanWait.toMillis(), now);
            if (handover.isUnclean()) {
                LOG.info(
                        "The last owner of queue {} did not hand it over, so limited tasks wait until its own have stopped",
                        scheduler.queue().name());
            }
        }
        if (!own || released || number == 0) {
            number = Math.max(askedAt, Math.max(number, handover.term()) + 1);
        }
        released = false;
        log = first.log();
        append(new OwnerRecord.Active(number, List.of()), now, later -> open = first.equals(home));
    }

    /** Call it after each dispatch. Returns whether any starts are still to be recorded. */
    boolean recordStarts(long now) {
        UnrecordedStarts unrecorded = limits.unrecordedStarts();
        if (unrecorded.isEmpty()) {
            return false;
        }
        if (!limits.recordsStarts()) {
            recorded(unrecorded.nextBatch(), now);
        } else if (log != null && mayCall(now)) {
            List<UnrecordedStart> batch = unrecorded.nextBatch();
            List<GroupStart> starts = batch.stream().map(UnrecordedStart::start).toList();
            append(new OwnerRecord.Active(number, starts), now, later -> recorded(batch, later));
        }
        return log != null || !limits.recordsStarts();
    }

    private void recorded(List<UnrecordedStart> batch, long now) {
        for (UnrecordedStart each : batch) {
            if (limits.unrecordedStarts().remove(each) && each.waiting() != null) {
                scheduler.startCleared(each.waiting(), now);
            }
        }
    }

    /** For a node that runs no limited task. Returns whether that is written, or never will be. */
    boolean release(long now) {
        suspend();
        if (log == null) {
            return true;
        }
        releaseBy = Math.min(releaseBy, now + RELEASE_MS);
        recordStarts(now);
        if (now >= releaseBy) {
            log = null;
        } else if (mayCall(now)) {
            released = true;
            append(limits.release(number, now), now, later -> log = null);
        }
        return log == null;
    }

    /** Whether this node may have written that it is active, and nothing since. */
    boolean needsRelease() {
        return log != null;
    }

    private boolean mayCall(long now) {
        return !calling && now >= retryAt;
    }

    private void append(OwnerRecord record, long sentAt, LongConsumer onStored) {
        OwnerLog owners = requireNonNull(log).owners();
        calling = true;
        mailbox.when(owners.append(scheduler.queue(), record), (written, now) -> {
            calling = false;
            if (written.failed()) {
                failed(written.cause(), now);
            } else {
                probe.succeeded();
                onStored.accept(now);
                trim(owners, sentAt);
            }
        });
    }

    /** It goes by time, so it is harmless even from a former owner. The record sent at this time stays. */
    private void trim(OwnerLog owners, long sentAt) {
        if (open && sentAt >= nextTrimAt) {
            nextTrimAt = sentAt + TRIM_EVERY_MS;
            long before = sentAt - limits.groupIntervalMillis() - TRIM_MARGIN_MS;
            // The next trim makes up for one that fails.
            owners.deleteBefore(scheduler.queue(), Instant.ofEpochMilli(before)).otherwiseEmpty();
        }
    }

    private void failed(Throwable cause, long now) {
        retryAt = now + RETRY_MS;
        probe.failed(Problems.describe(cause));
    }
}
