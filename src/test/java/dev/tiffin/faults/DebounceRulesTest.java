package dev.tiffin.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.faults.HistoryEvent.BurstEnded;
import dev.tiffin.faults.HistoryEvent.Debounced;
import dev.tiffin.faults.HistoryEvent.Healed;
import dev.tiffin.faults.HistoryEvent.Result;
import dev.tiffin.faults.HistoryEvent.Struck;
import dev.tiffin.faults.RuleViolation.Rule;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Each task waits for 1 s. The first is sent at 1 s, and the second, in the same burst, at 1.5 s. */
class DebounceRulesTest {
    private static final BurstEnded FIRST_RUNS = new BurstEnded(2100, "first");
    private static final BurstEnded SECOND_RUNS = new BurstEnded(2600, "second");

    private static Debounced task(String id, long sent, Result result) {
        return new Debounced(sent + 10, sent, id, "key", 1000, result);
    }

    private static List<Rule> broken(Result second, HistoryEvent... events) {
        return new SampleHistory()
                .with(task("first", 1000, Result.ACKNOWLEDGED), task("second", 1500, second))
                .with(events)
                .brokenRules();
    }

    @Test
    void noFaultExcusesTheLossOfABurstsLastTask() {
        assertThat(broken(Result.ACKNOWLEDGED, SECOND_RUNS)).isEmpty();
        assertThat(broken(
                        Result.ACKNOWLEDGED,
                        FIRST_RUNS,
                        new Struck(1600, 0, "NODE_KILL", "node0"),
                        new Healed(1700, 0)))
                .containsExactly(Rule.BURST_LOST);
        assertThat(broken(
                        Result.ACKNOWLEDGED,
                        task("next burst", 2600, Result.ACKNOWLEDGED),
                        new BurstEnded(3700, "next burst")))
                .containsExactly(Rule.BURST_LOST);
    }

    @Test
    void aTaskWithAnUnknownOutcomeMayBeTheLastOrNot() {
        assertThat(broken(Result.UNKNOWN, FIRST_RUNS)).isEmpty();
        assertThat(broken(Result.UNKNOWN, SECOND_RUNS)).isEmpty();
        assertThat(broken(Result.UNKNOWN)).containsExactly(Rule.BURST_LOST);
        assertThat(broken(Result.NOT_STORED, FIRST_RUNS, SECOND_RUNS)).containsExactly(Rule.TASK_INVENTED);
    }

    @Test
    void aBurstRunsOnceAndNotEarlyUnlessANodeStops() {
        BurstEnded again = new BurstEnded(2700, "second");
        assertThat(broken(Result.ACKNOWLEDGED, FIRST_RUNS, SECOND_RUNS)).containsExactly(Rule.BURST_REPEATED);
        assertThat(broken(Result.ACKNOWLEDGED, SECOND_RUNS, again)).containsExactly(Rule.BURST_REPEATED);
        assertThat(broken(
                        Result.ACKNOWLEDGED,
                        SECOND_RUNS,
                        again,
                        new Struck(2610, 0, "NODE_RESTART", "node0"),
                        new Healed(2650, 0)))
                .isEmpty();
        assertThat(broken(Result.ACKNOWLEDGED, new BurstEnded(2400, "second"))).containsExactly(Rule.TASK_EARLY);
    }
}
