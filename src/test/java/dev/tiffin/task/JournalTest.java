package dev.tiffin.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The checker can fail. */
class JournalTest {
    private final Journal journal = new Journal();

    @BeforeEach
    void twoTasksOfOneKey() {
        for (String id : List.of("first", "second")) {
            journal.offered(id, "key");
            journal.acknowledged(id);
        }
    }

    @Test
    void itFindsATaskThatNeverEnded() {
        run("first");
        assertThat(journal.unfinished()).containsExactly("second");
    }

    @Test
    void itFindsTasksOutOfOrder() {
        run("second");
        assertThat(journal.faults()).singleElement().asString().contains("second is number 2");
    }

    @Test
    void itFindsTwoLiveDeliveries() {
        journal.started("first");
        journal.started("first");
        assertThat(journal.faults()).singleElement().asString().contains("was running");
    }

    @Test
    void itAllowsOneReplayForEachCrash() {
        List.of("first", "second").forEach(this::run);
        journal.crashed();
        List.of("first", "second").forEach(this::run);
        assertThat(journal.faults()).isEmpty();
        run("first");
        assertThat(journal.faults()).hasSize(1);
        assertThatThrownBy(journal::exactlyOnce).isInstanceOf(AssertionError.class);
    }

    private void run(String id) {
        journal.started(id);
        journal.done(id);
    }
}
