package dev.tiffin.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.testing.OnPackagedProgram;
import dev.tiffin.testing.Scratch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Isolated;

/** A short fault run, with few of the restarts that take most of its time. */
@OnPackagedProgram
@Isolated("its fleet needs both cores")
class FaultRunIT {
    @Test
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    void everyPromiseHoldsThroughFaultsOfEveryPart() throws Exception {
        List<PlannedFault.Kind> kinds = List.of(
                PlannedFault.Kind.NODE_KILL_AFTER_ERASURE,
                PlannedFault.Kind.NODE_FREEZE,
                PlannedFault.Kind.WORKER_KILL,
                PlannedFault.Kind.WORKER_FREEZE,
                PlannedFault.Kind.BROKER_KILL,
                PlannedFault.Kind.STORE_CUT,
                PlannedFault.Kind.STORE_SLOW,
                PlannedFault.Kind.STORE_LOST_REPLIES,
                PlannedFault.Kind.STORE_LINK_CUT,
                PlannedFault.Kind.KAFKA_LINK_CUT);
        // It outlasts the links' lease, and overlaps the others.
        List<PlannedFault> plan = new ArrayList<>(
                List.of(new PlannedFault(kinds.size(), PlannedFault.Kind.LINKS_SILENCE, 0, Duration.ofSeconds(12))));
        plan.addAll(PlannedFault.plan(1, kinds.size(), kinds));
        Path folder = Scratch.folder("faults");

        RunSummary summary = new FaultRun(
                        1,
                        plan,
                        Duration.ofSeconds(3),
                        FaultRun.PACE.multipliedBy(kinds.size()).dividedBy(plan.size()),
                        // The fleet is idle only 30 s after a job's last command, so a later day would prolong the run.
                        1,
                        new BuildUnderTest(BuildUnderTest.OWN_JAR, List.of()),
                        Optional.empty())
                .in(folder);

        assertThat(summary.violations().size())
                .as("violations in %s%n%s%n", folder, summary)
                .isZero();
        assertThat(summary.history().all(HistoryEvent.Healed.class)).hasSameSizeAs(plan);
    }
}
