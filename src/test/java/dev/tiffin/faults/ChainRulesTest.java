package dev.tiffin.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.faults.HistoryEvent.Chained;
import dev.tiffin.faults.HistoryEvent.Followed;
import dev.tiffin.faults.HistoryEvent.Healed;
import dev.tiffin.faults.HistoryEvent.Struck;
import dev.tiffin.faults.RuleViolation.Rule;
import java.util.List;
import org.junit.jupiter.api.Test;

/** In the sample, "a" and then "b" of one key are done at 250 and 350 ms, and "doomed" fails at 450 ms. */
class ChainRulesTest {
    private static final Followed AFTER_A = new Followed(600, "a-then", "a", "a1", null);

    private static Chained chain(String id) {
        return new Chained(100, id, id + "-then", id + "-dead");
    }

    private static List<Rule> broken(HistoryEvent... events) {
        return new SampleHistory().with(events).brokenRules();
    }

    @Test
    void theNextTaskOfEitherEndMustRun() {
        assertThat(broken(chain("a"), AFTER_A, chain("unsure"))).isEmpty();
        assertThat(broken(chain("doomed"), new Followed(600, "doomed-dead", "doomed", null, "doomed1")))
                .isEmpty();
        assertThat(broken(chain("a"))).containsExactly(Rule.CHAIN_LOST);
        assertThat(broken(chain("doomed"))).containsExactly(Rule.CHAIN_LOST);
    }

    @Test
    void aNextTaskFollowsTheRunThatItsParentNames() {
        for (Followed wrong : List.of(
                new Followed(600, "a-then", "b", "a1", null),
                new Followed(600, "a-then", "a", "b1", null),
                new Followed(600, "a-then", "a", null, null),
                new Followed(600, "a-then", "a", "a1", "an error"),
                new Followed(240, "a-then", "a", "a1", null))) {
            assertThat(broken(chain("a"), wrong)).as("%s", wrong).containsExactly(Rule.CHAIN_PARENT);
        }
        assertThat(broken(chain("a"), AFTER_A, new Followed(600, "a-dead", "a", null, "a1")))
                .containsExactly(Rule.CHAIN_PARENT);
        assertThat(broken(AFTER_A)).containsExactly(Rule.TASK_INVENTED);
    }

    @Test
    void onlyAFaultRepeatsOrReordersNextTasks() {
        Followed again = new Followed(700, "a-then", "a", "a1", null);
        Followed afterB = new Followed(500, "b-then", "b", "b1", null);
        assertThat(broken(chain("a"), AFTER_A, again)).containsExactly(Rule.TASK_REPEATED);
        assertThat(broken(chain("a"), chain("b"), AFTER_A, afterB)).containsExactly(Rule.CHAIN_ORDER);
        assertThat(broken(
                        chain("a"),
                        chain("b"),
                        AFTER_A,
                        afterB,
                        again,
                        new Struck(260, 0, "NODE_KILL", "node0"),
                        new Healed(400, 0)))
                .isEmpty();
    }
}
