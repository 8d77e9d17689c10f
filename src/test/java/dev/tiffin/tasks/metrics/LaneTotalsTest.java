package dev.tiffin.tasks.metrics;

import static dev.tiffin.api.Priority.HIGH;
import static dev.tiffin.api.Priority.LOW;
import static dev.tiffin.api.Priority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.scheduler.LaneReport;
import dev.tiffin.tasks.scheduler.LaneReport.GroupLoad;
import dev.tiffin.tasks.scheduler.LaneReport.HeldBack;
import dev.tiffin.tasks.scheduler.LaneReport.Limit;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LaneTotalsTest {
    static final QueueSpec PLAIN = QueueSpec.withDefaults("q", "1", "kitchen", 10, Duration.ofMinutes(1));

    private static LaneReport holding(Limit limit, long tasks) {
        return new LaneReport(
                Map.of(NORMAL, tasks),
                Map.of(NORMAL, 0L),
                1,
                List.of(new GroupLoad(null, tasks, 2)),
                List.of(new HeldBack(limit, null, tasks)));
    }

    @Test
    void theOwnersReportsAreAddedUp() {
        LaneReport one = new LaneReport(
                Map.of(HIGH, 1L, LOW, 50L),
                Map.of(HIGH, 900L, LOW, 100L),
                2,
                List.of(new GroupLoad("a", 30, 1), new GroupLoad("b", 21, 0)),
                List.of());
        LaneReport other = new LaneReport(
                Map.of(LOW, 25L),
                Map.of(LOW, 400L),
                2,
                List.of(new GroupLoad("b", 20, 3), new GroupLoad(null, 5, 0)),
                List.of());
        LaneReport stored = Json.read(Json.bytes(other), LaneReport.class);
        LaneTotals totals = new LaneTotals(PLAIN.readingAhead(), List.of(one, stored), 5000);

        assertThat(List.of(HIGH, NORMAL, LOW)).map(totals::waiting).containsExactly(1L, 0L, 75L);
        assertThat(List.of(HIGH, NORMAL, LOW))
                .map(priority -> totals.ageMillis(priority, 1000))
                .containsExactly(100L, 0L, 900L);
        assertThat(totals.largestGroups())
                .containsExactly(new GroupLoad("b", 41, 3), new GroupLoad("a", 30, 1), new GroupLoad(null, 5, 0));
        assertThat(totals.groupsWithWork()).isEqualTo(3);
    }

    @Test
    void whatIsUnreadWaitsBehindTheQueuesCapButNotBehindANames() {
        LaneTotals capped = new LaneTotals(PLAIN, List.of(holding(Limit.QUEUE_CONCURRENCY, 40)), 5000);
        assertThat(capped.waiting(NORMAL)).isEqualTo(5000);
        assertThat(capped.largestGroups()).containsExactly(new GroupLoad(null, 5000, 2));
        assertThat(capped.heldBack()).containsExactly(new HeldBack(Limit.QUEUE_CONCURRENCY, null, 5000));

        LaneTotals byName = new LaneTotals(PLAIN, List.of(holding(Limit.NAME_CONCURRENCY, 40)), 5000);
        assertThat(byName.heldBack(Limit.NAME_CONCURRENCY)).isEqualTo(40);
    }

    @Test
    void aBacklogThatHasSinceBeenWorkedOffIsNotUnread() {
        LaneReport empty = new LaneReport(Map.of(), Map.of(), 0, List.of(), List.of());
        assertThat(new LaneTotals(PLAIN, List.of(empty), 5000).waiting()).isZero();
        assertThat(new LaneTotals(PLAIN, List.of(), 5000).waiting()).isEqualTo(5000);
    }
}
