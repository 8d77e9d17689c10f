package dev.tiffin.web.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LoadTest {
    private static final int MIB = 1 << 20;

    private final Allowance allowance = new Allowance(4 * MIB);
    private final Load caller = new Load(allowance);
    private final Load deaf = new Load(allowance);

    @Test
    void socketsThatAreEachWithinTheirLimitsAreHeldBackTogether() {
        caller.took(3 * MIB);
        assertThat(caller.full()).isFalse();

        deaf.queued(3 * MIB);
        assertThat(caller.full()).isTrue();
        assertThat(caller.refusal()).hasMessageContaining("this node's sockets");
        assertThat(deaf.unread()).isTrue();
        assertThat(deaf.hasRoom()).isFalse();
        assertThat(deaf.hoarding()).isTrue();

        caller.answered(3 * MIB);
        assertThat(caller.full()).isFalse();
        assertThat(deaf.hasRoom()).isTrue();
        assertThat(deaf.hoarding()).isFalse();
    }

    @Test
    void aSocketThatHoldsLittleIsNeverHeldBackByOthers() {
        deaf.queued(15 * MIB);
        caller.took(100_000);
        caller.queued(100_000);

        assertThat(caller.full()).isFalse();
        assertThat(caller.unread()).isFalse();
        assertThat(caller.hasRoom()).isTrue();
    }

    @Test
    void aSocketThatEndsGivesBackWhatItHeldOnce() {
        deaf.queued(5 * MIB);
        deaf.end();
        assertThat(allowance.spent()).isFalse();

        deaf.sent(5 * MIB);
        caller.took(5 * MIB);
        assertThat(caller.full()).isTrue();
    }
}
