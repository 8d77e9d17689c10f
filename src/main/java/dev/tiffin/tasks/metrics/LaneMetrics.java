package dev.tiffin.tasks.metrics;

import static java.util.Objects.requireNonNullElse;

import dev.tiffin.api.Priority;
import dev.tiffin.platform.telemetry.NodeMetrics;
import dev.tiffin.tasks.scheduler.LaneReport.GroupLoad;
import dev.tiffin.tasks.scheduler.LaneReport.Limit;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** The gauges of the tasks that wait in this node's partitions of one queue. Guarded by its {@link QueueMetrics}. */
final class LaneMetrics extends MeterGroup {
    private static final String NO_GROUP = "(none)";

    /**
     * Among many small or equal groups the largest ten change all the time, and each would leave a series in Prometheus.
     * So a group needs this many waiting tasks, and this share of all, for a label of its own.
     */
    private static final int MIN_WAITING = 100;

    private static final double MIN_SHARE = 0.02;

    private final Function<String, AtomicLong> waiting = gauges("tiffin.queue.waiting", "priority");
    private final Function<String, AtomicLong> ageMillis = ageGauges("tiffin.queue.waiting.age", "priority");
    private final Function<String, AtomicLong> heldBack = gauges("tiffin.queue.held.back", "limit");
    private final AtomicLong groups = gauge("tiffin.queue.groups");
    private final ByLabel<GroupMeters> byGroup;

    LaneMetrics(MeterRegistry registry, Tags labels, Semaphore groupLabels) {
        super(registry, labels);
        this.byGroup = new ByLabel<>("group", Integer.MAX_VALUE, groupLabels, GroupMeters::new);
    }

    void set(LaneTotals totals, long now) {
        for (Priority priority : Priority.values()) {
            waiting.apply(priority.label()).set(totals.waiting(priority));
            ageMillis.apply(priority.label()).set(totals.ageMillis(priority, now));
        }
        for (Limit limit : Limit.values()) {
            heldBack.apply(LaneTotals.settingOf(limit)).set(totals.heldBack(limit));
        }
        groups.set(totals.groupsWithWork());
        setGroups(totals);
    }

    private void setGroups(LaneTotals totals) {
        long rest = totals.waiting();
        double least = Math.max(MIN_WAITING, MIN_SHARE * rest);
        Map<String, Long> shown = new LinkedHashMap<>();
        for (GroupLoad load : totals.largestGroups()) {
            if (load.waiting() >= least) {
                shown.merge(requireNonNullElse(load.group(), NO_GROUP), load.waiting(), Long::sum);
                rest -= load.waiting();
            }
        }
        shown.merge(NodeMetrics.OTHER, rest, Long::sum);
        byGroup.retain(shown.keySet());
        Map<GroupMeters, Long> sums = new HashMap<>();
        shown.forEach((group, tasks) -> sums.merge(byGroup.get(group), tasks, Long::sum));
        sums.forEach((meters, tasks) -> meters.waiting.set(tasks));
    }

    @Override
    void remove() {
        super.remove();
        byGroup.removeIf(group -> true);
    }

    private static final class GroupMeters extends MeterGroup {
        final AtomicLong waiting = gauge("tiffin.group.waiting");

        GroupMeters(MeterRegistry registry, Tags labels) {
            super(registry, labels);
        }
    }
}
