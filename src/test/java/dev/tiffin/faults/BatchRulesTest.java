package dev.tiffin.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.faults.HistoryEvent.BatchCounts;
import dev.tiffin.faults.HistoryEvent.BatchShown;
import dev.tiffin.faults.HistoryEvent.CalledBack;
import dev.tiffin.faults.HistoryEvent.Closed;
import dev.tiffin.faults.HistoryEvent.Healed;
import dev.tiffin.faults.HistoryEvent.Struck;
import dev.tiffin.faults.RuleViolation.Rule;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The batch's members are the sample's "a", which is done at 250 ms, and "doomed", which fails at 450 ms. */
class BatchRulesTest {
    private static final BatchCounts EXACT = new BatchCounts(2, 1, 1, 0, 0);
    private static final CalledBack CALLBACK = new CalledBack(600, "report", "spring", EXACT);
    private static final Struck KILL = new Struck(610, 0, "NODE_KILL", "node0");

    private static List<Rule> broken(HistoryEvent... events) {
        return new SampleHistory()
                .with(new Closed(200, "spring", List.of("a", "doomed")))
                .with(events)
                .brokenRules();
    }

    @Test
    void theCallbackComesAfterEveryMember() {
        assertThat(broken(CALLBACK, new BatchShown(5000, "spring", "done", EXACT)))
                .isEmpty();
        assertThat(broken()).containsExactly(Rule.CALLBACK_LOST);
        assertThat(broken(new CalledBack(440, "report", "spring", EXACT))).containsExactly(Rule.CALLBACK_EARLY);
    }

    @Test
    void theCallbackAndTheStatusHaveExactCounts() {
        BatchCounts wrong = new BatchCounts(2, 2, 0, 0, 0);
        assertThat(broken(new CalledBack(600, "report", "spring", wrong))).containsExactly(Rule.BATCH_COUNTS);
        assertThat(broken(CALLBACK, new BatchShown(5000, "spring", "done", wrong)))
                .containsExactly(Rule.BATCH_COUNTS);
        assertThat(broken(CALLBACK, new BatchShown(5000, "spring", "closed", EXACT)))
                .containsExactly(Rule.BATCH_COUNTS);
    }

    @Test
    void aCrashMayRepeatTheCallbackButMakesNoOther() {
        CalledBack again = new CalledBack(700, "report", "spring", EXACT);
        assertThat(broken(CALLBACK, again)).containsExactly(Rule.CALLBACK_REPEATED);
        assertThat(broken(CALLBACK, again, KILL, new Healed(650, 0))).isEmpty();
        assertThat(broken(CALLBACK, new CalledBack(700, "other", "spring", EXACT), KILL, new Healed(650, 0)))
                .containsExactly(Rule.CALLBACK_REPEATED);
    }

    @Test
    void aMemberThatIsSentTwiceMayRunTwiceButNoMore() {
        assertThat(new SampleHistory()
                        .withTask("q", "twice", 600, 0, 700)
                        .withTask("q", "twice", 620, 0, 800)
                        .brokenRules())
                .isEmpty();
        assertThat(new SampleHistory()
                        .withTask("q", "twice", 600, 0, 700)
                        .withTask("q", "twice", 620, 0, 800, 900)
                        .brokenRules())
                .containsExactly(Rule.TASK_REPEATED);
    }
}
