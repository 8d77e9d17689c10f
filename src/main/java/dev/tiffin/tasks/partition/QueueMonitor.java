package dev.tiffin.tasks.partition;

import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.log.PartitionProgress;
import dev.tiffin.tasks.log.TaskLog;
import dev.tiffin.tasks.metrics.LaneTotals;
import dev.tiffin.tasks.metrics.QueueMetrics;
import dev.tiffin.tasks.metrics.TaskMetrics;
import dev.tiffin.tasks.metrics.TaskTracing;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.model.TaskStatus;
import dev.tiffin.tasks.scheduler.Attempt;
import dev.tiffin.tasks.scheduler.LaneReport;
import dev.tiffin.tasks.scheduler.SchedulerView;
import dev.tiffin.tasks.scheduler.TaskScheduler;
import dev.tiffin.tasks.status.NodeQueueReport;
import dev.tiffin.tasks.status.NodeReportStore;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/**
 * Watches how a queue is doing on this node. It counts and traces attempts, and once a second judges whether the queue is
 * stalled and tells the metrics and the fleet. It belongs to the mailbox.
 */
public final class QueueMonitor {
    static final long REVIEW_MS = 1000;

    private static final int SHOWN_WORKERS = 500;
    private static final int SHOWN_NAMES = 20;

    /**
     * Where monitors report to, and what they judge by.
     *
     * @param publish stores this node's report for the others to read
     * @param lastMeasured gives the partitions' progress as it was a few seconds ago
     */
    public record Reporting(
            String node,
            Duration stallAfter,
            TaskMetrics metrics,
            TaskTracing tracing,
            BiFunction<QueueSpec, NodeQueueReport, Future<Void>> publish,
            BiFunction<TaskLog, QueueSpec, List<PartitionProgress>> lastMeasured) {
        NodeQueueReport idleReport() {
            return NodeQueueReport.idle(node);
        }
    }

    /**
     * What a node knows of the others.
     *
     * @param creditsBusyElsewhere whether workers that it could use are busy with other nodes' tasks, and answer them
     * @param reachesAnOwner whether it has the worker role, or a link to a node that has
     */
    record OtherNodes(boolean creditsBusyElsewhere, boolean reachesAnOwner) {}

    private final QueueMailbox mailbox;
    private final Reporting reporting;
    private QueueSpec queue;
    private QueueMetrics metrics;

    /** Since the last review, a worker has answered or a task was dropped. */
    private boolean progressed;
    /** Since the last review, a status or an outcome could not be stored. */
    private boolean writeFailed;

    private long progressAt;
    private boolean stalled;
    private boolean reachesAnOwner = true;
    private NodeQueueReport published;
    private long publishedAt;
    private boolean publishing;
    private boolean reportStored = true;

    QueueMonitor(QueueSpec queue, QueueMailbox mailbox, Reporting reporting, long now) {
        this.mailbox = mailbox;
        this.reporting = reporting;
        this.progressAt = now;
        this.published = reporting.idleReport();
        configure(queue);
    }

    void configure(QueueSpec latest) {
        queue = latest;
        metrics = reporting.metrics().of(latest);
    }

    /** Returns the headers for the worker. */
    Map<String, String> attemptStarted(Attempt attempt) {
        return reporting.tracing().started(queue.name(), attempt);
    }

    void attemptEnded(Attempt attempt, String how, long startedAt, long now) {
        progressed |= !attempt.stopped() && !how.equals("lost");
        metrics.attempted(attempt, how, startedAt, now - startedAt);
        reporting.tracing().ended(attempt, how);
    }

    void outcomeStored(TaskRecord task, TaskOutcome outcome) {
        if (outcome instanceof TaskOutcome.Done) {
            metrics.ended(task, "done");
        } else if (outcome instanceof TaskOutcome.Dead) {
            metrics.ended(task, "dead");
        } else if (outcome instanceof TaskOutcome.Dropped dropped) {
            metrics.ended(task, dropped.state() == TaskStatus.State.EXPIRED ? "expired" : "cancelled");
            progressed = true;
        }
    }

    void writeFailed() {
        writeFailed = true;
    }

    void rebalanced() {
        metrics.rebalanced();
    }

    /** Returns what is wrong with the queue. */
    List<String> review(
            TaskScheduler scheduler,
            List<QueueAssignment> assignments,
            SoleOwnership ownership,
            OtherNodes others,
            long now) {
        SchedulerView view = scheduler.view(now);
        Optional<String> blocked = ownership.describeIfBlocked(reporting.stallAfter(), now);
        stalled = isStalled(scheduler, view, assignments, others, now) || (blocked.isPresent() && !queue.paused());
        reachesAnOwner = others.reachesAnOwner();
        NodeQueueReport report = report(view, assignments);
        // The meters of a queue are dropped while it seems to be gone, so they are looked up again.
        configure(queue);
        int runningHere = view.loads().stream()
                .mapToInt(SchedulerView.WorkerLoad::inFlight)
                .sum();
        metrics.setWork(runningHere, report.uncovered().size(), stalled);
        metrics.setWorkers(report.attached(), view.loads(), now);
        setLaneGauges(report, assignments, now);
        publish(report, !assignments.isEmpty() || !view.workers().isEmpty(), now);

        List<String> faults = new ArrayList<>(stalled ? List.of("is stalled") : List.of());
        assignments.forEach(assignment -> faults.addAll(assignment.describeStopped(reporting.stallAfter(), now)));
        blocked.ifPresent(faults::add);
        if (!report.uncovered().isEmpty() && view.hasWorkers()) {
            faults.add("has no worker for "
                    + report.uncovered().stream().map(Problems::quote).collect(Collectors.joining(", ")));
        }
        if (!view.workers().isEmpty() && !reachesAnOwner) {
            faults.add("has workers here, but this node has no link to one with the worker role");
        }
        return faults.stream().map(fault -> queue.name() + " " + fault).toList();
    }

    private void setLaneGauges(NodeQueueReport report, List<QueueAssignment> assignments, long now) {
        LaneReport lanes = report.lanes();
        if (lanes == null) {
            metrics.removeLanes();
            return;
        }
        long backlog = 0;
        for (QueueAssignment assignment : assignments) {
            Set<Integer> owned = Set.copyOf(assignment.partitions());
            backlog += reporting.lastMeasured().apply(assignment.log(), queue).stream()
                    .filter(position -> owned.contains(position.partition()))
                    .mapToLong(PartitionProgress::backlog)
                    .sum();
        }
        metrics.setLanes(new LaneTotals(queue, List.of(lanes), backlog - report.inFlight()), now);
    }

    /** A long task is no stall. The time counts from the last progress, or from the deadlines of the tasks running then. */
    private boolean isStalled(
            TaskScheduler scheduler,
            SchedulerView view,
            List<QueueAssignment> assignments,
            OtherNodes others,
            long now) {
        boolean cutOff = assignments.stream().anyMatch(assignment -> assignment.isCutOff(now));
        boolean hasWork = (view.waitsForCredit() && !others.creditsBusyElsewhere())
                || writeFailed
                || assignments.stream()
                        .anyMatch(assignment -> reporting.lastMeasured().apply(assignment.log(), queue).stream()
                                .anyMatch(assignment::isStarved));
        if (!view.hasWorkers() || queue.paused() || (!cutOff && (!hasWork || progressed))) {
            progressAt = now;
        }
        progressed = false;
        writeFailed = false;
        long running = cutOff ? 0 : scheduler.deadlineOfThoseStartedBy(progressAt + 2 * REVIEW_MS);
        return now - Math.max(progressAt, running) >= reporting.stallAfter().toMillis();
    }

    NodeQueueReport report(SchedulerView view, List<QueueAssignment> assignments) {
        Map<String, List<Integer>> partitions = new TreeMap<>();
        assignments.forEach(assignment -> partitions.put(assignment.log().cluster(), assignment.partitions()));
        List<SchedulerView.AttachedWorker> workers = view.workers();
        boolean reportsLanes = LaneTotals.areReportedFor(queue)
                && !partitions.values().stream().allMatch(List::isEmpty);
        return new NodeQueueReport(
                reporting.node(),
                view.inFlight(),
                // Workers that can get no task must not make the queue look staffed.
                reachesAnOwner ? workers.size() : 0,
                workers.stream().limit(SHOWN_WORKERS).toList(),
                view.running(),
                partitions,
                view.uncoveredNames().stream().limit(SHOWN_NAMES).toList(),
                stalled,
                reportsLanes ? view.lanes() : null);
    }

    /** As of the last review. A node that gave up sooner would seem to have its workers for another hour. */
    boolean isReportStored() {
        return reportStored;
    }

    private void publish(NodeQueueReport report, boolean active, long now) {
        reportStored = !publishing && report.equals(published);
        boolean expiring = active && now - publishedAt > NodeReportStore.LIFE.toMillis() / 2;
        if (!publishing && (expiring || !report.equals(published))) {
            publishing = true;
            mailbox.when(reporting.publish().apply(queue, report), (result, answeredAt) -> {
                publishing = false;
                if (result.succeeded()) {
                    published = report;
                    publishedAt = now;
                }
            });
        }
    }
}
