package dev.tiffin.tasks.partition;

import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.telemetry.HealthProbe;
import dev.tiffin.tasks.log.GroupMembership;
import dev.tiffin.tasks.log.PartitionClaim;
import dev.tiffin.tasks.log.TaskLog;
import dev.tiffin.tasks.model.FetchedTask;
import dev.tiffin.tasks.model.QueueSpec;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * This node's candidacy to be a queue's one owner. Every assignor leaves a group's single partition where it is, so the
 * winner keeps its place until it leaves. It belongs to the mailbox.
 */
final class OwnerElection {
    private static final long RETRY_MS = 1000;

    enum Result {
        UNKNOWN,
        WON,
        LOST
    }

    private final TaskLog log;
    private final QueueSpec queue;
    private final QueueMailbox mailbox;
    private final HealthProbe probe;
    private @Nullable GroupMembership membership;
    private @Nullable Future<Void> departure;
    private Result result = Result.UNKNOWN;

    /** Joins the election. */
    OwnerElection(TaskLog log, QueueSpec queue, QueueMailbox mailbox) {
        this.log = log;
        this.queue = queue;
        this.mailbox = mailbox;
        this.probe = new HealthProbe("Electing the owner of queue " + queue.name());
        join();
    }

    private void join() {
        if (departure != null) {
            return;
        }
        mailbox.when(log.owners().ensureTopic(queue), (topic, now) -> {
            if (topic.failed()) {
                probe.failed(Problems.describe(topic.cause()));
                mailbox.postAfter(RETRY_MS, later -> join());
            } else if (departure == null) {
                probe.succeeded();
                membership = log.owners().joinElection(queue, new ElectionEvents());
            }
        });
    }

    String cluster() {
        return log.cluster();
    }

    Result result() {
        return departure == null ? result : Result.UNKNOWN;
    }

    void leave() {
        if (departure == null) {
            departure = membership == null ? Future.succeededFuture() : membership.leave();
            mailbox.when(departure, (left, now) -> {});
        }
    }

    boolean hasLeft() {
        return departure != null && departure.isComplete();
    }

    /** Takes the consumer thread's calls into the mailbox. */
    private final class ElectionEvents implements GroupMembership.Listener {
        @Override
        public void assigned(List<PartitionClaim> claims) {
            mailbox.post(now -> result = !claims.isEmpty() || result == Result.WON ? Result.WON : Result.LOST);
        }

        /** The election only gathers the partitions. No limit rests on it, so it has nothing to wait for. */
        @Override
        public void revoking(List<PartitionClaim> claims) {
            claims.forEach(PartitionClaim::release);
        }

        @Override
        public void lost(List<PartitionClaim> claims) {
            if (!claims.isEmpty()) {
                mailbox.post(now -> result = Result.UNKNOWN);
            }
        }

        @Override
        public void fetched(Map<PartitionClaim, List<FetchedTask>> batch, Runnable taken) {
            taken.run();
        }
    }
}
