package dev.tiffin.bus;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RoundTest {
    private final Round round = new Round();
    private final List<Runnable> afterwards = new ArrayList<>();

    private long refusedOf(int calls, long nanosEach) {
        return IntStream.range(0, calls)
                .filter(i -> round.overruns(i * nanosEach, afterwards::add))
                .count();
    }

    @Test
    void aLongRoundShedsItsTailAndTheNextStartsAfresh() {
        assertThat(refusedOf(1000, Round.LONG_NANOS / 100)).isEqualTo(1000 - Round.FREE_CALLS);
        afterwards.forEach(Runnable::run);
        assertThat(refusedOf(Round.FREE_CALLS, Round.LONG_NANOS))
                .as("a few calls, through long pauses")
                .isZero();
    }

    @Test
    void aBurstThatIsTakenQuicklyShedsNothing() {
        assertThat(refusedOf(5000, Round.LONG_NANOS / 5000)).isZero();
    }
}
