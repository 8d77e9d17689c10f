package dev.tiffin.metadata.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HedgingTest {
    private final Hedging hedging = new Hedging();

    @Test
    void extraReadsStayUnderATenthWhenEveryReadIsSlow() {
        int hedges = 0;
        for (int read = 0; read < 1000; read++) {
            hedging.begin();
            while (hedging.spend(10)) {
                hedges++;
            }
        }
        assertThat(hedges).isBetween(80, 100);
    }

    @Test
    void jitterLeavesBudgetForAReadThatIsStuck() {
        for (int read = 0; read < 1000; read++) {
            hedging.begin();
            hedging.spend(1);
        }
        assertThat(hedging.spend(1)).isFalse();
        assertThat(hedging.spend(3)).isTrue();
    }

    @Test
    void theDelayFollowsLatencyButNotItsSlowTail() {
        IntStream.range(0, 512).forEach(read -> hedging.answered(read % 100 == 0 ? 2000 : 10));
        assertThat(hedging.begin()).isEqualTo(11);

        IntStream.range(0, 512).forEach(read -> hedging.answered(read % 10 == 0 ? 2000 : 10));
        assertThat(hedging.begin()).isEqualTo(40);

        IntStream.range(0, 512).forEach(read -> hedging.answered(0));
        assertThat(hedging.begin()).isEqualTo(5);
    }
}
