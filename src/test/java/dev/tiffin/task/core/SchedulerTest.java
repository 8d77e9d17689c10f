package dev.tiffin.task.core;

import net.jqwik.api.ShrinkingMode;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import static org.assertj.core.api.Assertions.assertThat;

class SchedulerTest {
    @Property(seed = "20261226", tries = 300, shrinking = ShrinkingMode.OFF)
    void inAnyOrderOfEventsNothingIsLostRepeatedOrOutOfOrder(@ForAll long seed) {
        Simulation simulation = new Simulation(seed);
        simulation.run(1500);
        simulation.finish();
    }

    @Test
    void theSimulationReachesTheBacklogs() {
        Simulation simulation = new Simulation(1);
        simulation.run(1500);
        assertThat(simulation.catchUps).isGreaterThan(10);
    }
}
