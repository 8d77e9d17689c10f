package dev.tiffin.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.faults.HistoryEvent.Ended;
import dev.tiffin.faults.HistoryEvent.Healed;
import dev.tiffin.faults.HistoryEvent.Lane;
import dev.tiffin.faults.HistoryEvent.Result;
import dev.tiffin.faults.HistoryEvent.Started;
import dev.tiffin.faults.HistoryEvent.Struck;
import dev.tiffin.faults.HistoryEvent.Submitted;
import dev.tiffin.faults.PlannedFault.Kind;
import dev.tiffin.faults.RuleViolation.Rule;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

class CapRulesTest {
    private static final String NARROW = CappedClient.CAPPED_NAME;

    /** So many tasks start at 10 s in node1, and end at 30 s. */
    private static SampleHistory running(int count, IntFunction<Lane> lane) {
        SampleHistory story = new SampleHistory();
        for (int i = 0; i < count; i++) {
            story.with(run("t" + i, null, lane.apply(i), "node1/1", 10_000, 30_000));
        }
        return story;
    }

    private static HistoryEvent[] run(String id, String key, Lane lane, String session, long from, long until) {
        return new HistoryEvent[] {
            new Submitted(9010, 9000, CappedClient.QUEUE, id, key, 0, false, Result.ACKNOWLEDGED, lane),
            new Started(from, id, id, session, from + 60_000),
            new Ended(until, id, id, "done")
        };
    }

    private static Lane lane(String group, String name) {
        return new Lane("normal", group, name);
    }

    private static SampleHistory fullGroupAndOneAt(long at) {
        return running(CappedClient.GROUP_CAP, i -> lane("g", "work"))
                .with(run("more", null, lane("g", "work"), "node0/1", at, at + 10));
    }

    private static HistoryEvent[] fault(Kind kind, String node, long from, long until) {
        return new HistoryEvent[] {new Struck(from, 0, kind.name(), node), new Healed(until, 0)};
    }

    @Test
    void eachCapMayBeReachedButNotPassed() {
        Map.<IntFunction<Lane>, Integer>of(
                        i -> lane("g" + i, "work"), CappedClient.QUEUE_CAP,
                        i -> lane("g" + i, NARROW), CappedClient.NAME_CAP,
                        i -> lane("", "work"), CappedClient.GROUP_CAP)
                .forEach((lane, cap) -> {
                    assertThat(running(cap, lane).brokenRules()).isEmpty();
                    assertThat(running(cap + 1, lane).brokenRules()).containsExactly(Rule.CAP_EXCEEDED);
                });
        assertThat(fullGroupAndOneAt(30_000).brokenRules()).isEmpty();
    }

    @Test
    void onlyALongFreezeOfTheHandlersOwnNodeIsAnExcuse() {
        assertThat(fullGroupAndOneAt(25_000)
                        .with(fault(Kind.NODE_FREEZE, "node1", 11_000, 29_000))
                        .brokenRules())
                .isEmpty();
        for (HistoryEvent[] fault : List.of(
                fault(Kind.NODE_FREEZE, "node1", 23_000, 26_000),
                fault(Kind.NODE_FREEZE, "node2", 11_000, 29_000),
                fault(Kind.KAFKA_LINK_CUT, "node1", 11_000, 29_000))) {
            assertThat(fullGroupAndOneAt(25_000).with(fault).brokenRules()).containsExactly(Rule.CAP_EXCEEDED);
        }
    }

    @Test
    void aRunWithNoEndCountsUntilItsNodeIsKilled() {
        for (long killedAt : List.of(9800L, 12_000L)) {
            SampleHistory story = running(CappedClient.GROUP_CAP, i -> lane("", "work"))
                    .with(new Started(9500, "capped", "cut short", "node0/1", 60_000))
                    .with(fault(Kind.NODE_KILL, "node0", killedAt, 20_000));
            assertThat(story.brokenRules()).isEqualTo(killedAt < 10_000 ? List.of() : List.of(Rule.CAP_EXCEEDED));
        }
    }

    @Test
    void aKeysTaskMayOvertakeOnlyOneOfAnotherPriority() {
        for (String priority : List.of("high", "low")) {
            SampleHistory story = new SampleHistory()
                    .with(run("first", "key", new Lane("low", "g1", "work"), "node0/1", 11_000, 11_100))
                    .with(run("second", "key", new Lane(priority, "g2", NARROW), "node0/1", 10_000, 10_100));
            assertThat(story.brokenRules()).isEqualTo(priority.equals("high") ? List.of() : List.of(Rule.KEY_ORDER));
        }
    }
}
