package dev.tiffin.task.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;

class SchedulerTest {
    @Property(seed = "20261226", tries = 150, shrinking = ShrinkingMode.OFF)
    void inAnyOrderOfEventsNothingIsLostRepeatedOrOutOfOrder(@ForAll long seed) {
        Simulation simulation = new Simulation(seed);
        simulation.run(1500);
        simulation.finish();
    }

    @Test
    void theSimulationReachesTheBacklogs() {
        List<Simulation> runs =
                LongStream.range(0, 10).mapToObj(Simulation::new).toList();
        runs.forEach(simulation -> simulation.run(1500));
        assertThat(runs.stream().mapToInt(run -> run.catchUps).sum()).isGreaterThan(100);
        assertThat(runs.stream().mapToInt(run -> run.sheds).sum()).isGreaterThan(10);
    }
}
