package dev.tiffin.tasks.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.api.Priority;
import dev.tiffin.tasks.scheduler.LaneReport;
import dev.tiffin.tasks.scheduler.LaneReport.GroupLoad;
import dev.tiffin.tasks.scheduler.SchedulerView;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class QueueMetricsTest {
    private final MeterRegistry registry = new SimpleMeterRegistry();
    private final Semaphore node = new Semaphore(150);
    private final Semaphore groups = new Semaphore(3);
    private final QueueMetrics first =
            new QueueMetrics(registry, Tags.of("queue", "first"), new Semaphore(0), node, groups);
    private final QueueMetrics second =
            new QueueMetrics(registry, Tags.of("queue", "second"), new Semaphore(0), node, groups);

    private static List<SchedulerView.WorkerLoad> workers(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> new SchedulerView.WorkerLoad("w" + i, 2, 1))
                .toList();
    }

    private Map<String, Double> credits(String queue) {
        return registry.find("tiffin.worker.credits").tag("queue", queue).gauges().stream()
                .collect(Collectors.toMap(gauge -> gauge.getId().getTag("worker"), Gauge::value));
    }

    @Test
    void workersPastTheQueuesOrTheNodesBoundShareOneLabel() {
        first.setWorkers(500, workers(500), 0);
        second.setWorkers(500, workers(500), 0);
        assertThat(credits("first")).hasSize(101).containsEntry("(other)", 800.0);
        assertThat(credits("second")).hasSize(51).containsEntry("(other)", 900.0);
    }

    /** Each group has so many tasks waiting, and {@code more} wait in groups that are not among the largest. */
    private static LaneTotals waiting(long more, Map<String, Long> largest) {
        List<GroupLoad> loads = largest.entrySet().stream()
                .map(group -> new GroupLoad(group.getKey(), group.getValue(), 0))
                .toList();
        long all = more + loads.stream().mapToLong(GroupLoad::waiting).sum();
        LaneReport report = new LaneReport(Map.of(Priority.NORMAL, all), Map.of(), loads.size(), loads, List.of());
        return new LaneTotals(LaneTotalsTest.PLAIN.readingAhead(), List.of(report), all);
    }

    private Map<String, Double> byGroup(String queue) {
        return registry.find("tiffin.group.waiting").tag("queue", queue).gauges().stream()
                .collect(Collectors.toMap(gauge -> gauge.getId().getTag("group"), Gauge::value));
    }

    @Test
    void onlyAGroupThatStandsOutHasALabelAndOnlyWhileItDoes() {
        first.setLanes(waiting(1, Map.of("large", 900L, "few", 99L)), 0);
        assertThat(byGroup("first")).isEqualTo(Map.of("large", 900.0, "(other)", 100.0));
        first.setLanes(waiting(1_000_000, Map.of("large", 900L, "huge", 500_000L)), 0);
        assertThat(byGroup("first")).isEqualTo(Map.of("huge", 500_000.0, "(other)", 1_000_900.0));
    }

    @Test
    void groupsPastTheNodesBoundShareOneLabelAndGoWithTheirQueue() {
        first.setLanes(waiting(0, Map.of("a", 500L, "(other)", 100L)), 0);
        second.setLanes(waiting(5, Map.of("a", 400L, "b", 300L, "c", 200L, "d", 100L)), 0);
        assertThat(byGroup("first")).isEqualTo(Map.of("a", 500.0, "(other)", 100.0));
        assertThat(byGroup("second")).isEqualTo(Map.of("a", 400.0, "b", 300.0, "(other)", 305.0));

        first.remove();
        second.remove();
        second.setLanes(waiting(0, Map.of("a", 500L)), 0);
        assertThat(registry.getMeters()).isEmpty();
        assertThat(groups.availablePermits()).isEqualTo(3);
    }

    @Test
    void aWorkerThatLeftShowsZeroAndThenMakesRoom() {
        first.setWorkers(500, workers(500), 0);
        first.workerAttempted("w7", "done", 5, 0);
        first.setWorkers(1, workers(1), 1000);
        assertThat(credits("first")).containsEntry("w0", 2.0).containsEntry("w7", 0.0);

        first.removeWorkersSeenBefore(500);
        assertThat(registry.find("tiffin.worker.credits").meters()).hasSize(1);
        assertThat(registry.getMeters())
                .filteredOn(meter -> meter.getId().getName().startsWith("tiffin.worker."))
                .allMatch(meter -> meter.getId().getTag("worker").equals("w0"));
        assertThat(node.availablePermits()).isEqualTo(149);
    }
}
