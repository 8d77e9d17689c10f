package dev.tiffin.task.core;

import static org.assertj.core.api.Assertions.assertThat;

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
        Simulation simulation = new Simulation(1);
        simulation.run(1500);
        assertThat(simulation.catchUps).isGreaterThan(10);
    }
}
