package dev.tiffin.bus;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RoundTest {
    private final Round round = new Round();
    private final List<Runnable> afterwards = new ArrayList<>();

    private long now;

    private long refusedOf(int calls, long nanosEach) {
        long start = now;
        now += calls * nanosEach;
        return IntStream.range(0, calls)
                .filter(i -> round.overruns(start + i * nanosEach, afterwards::add))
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
    void afterALongRoundOnlyTheFreeCallsAreTakenUntilTheLoopHasCaughtUp() {
        List<Long> refused = new ArrayList<>();
        long middling = 2 * Round.SHORT_NANOS;
        for (long nanos : List.of(middling, 2 * Round.LONG_NANOS, middling, Round.SHORT_NANOS / 2, middling)) {
            refused.add(refusedOf(1000, nanos / 1000));
            afterwards.remove(0).run();
        }
        long pastTheFree = 1000 - Round.FREE_CALLS;
        assertThat(refused).containsExactly(0L, 499L, pastTheFree, pastTheFree, 0L);
    }

    @Test
    void anOverloadThatEndedIsForgotten() {
        assertThat(refusedOf(1000, Round.LONG_NANOS / 100)).isPositive();
        afterwards.forEach(Runnable::run);
        now += Round.FORGET_NANOS;
        assertThat(refusedOf(1000, Round.LONG_NANOS / 1000)).isZero();
    }

    @Test
    void aBurstThatIsTakenQuicklyShedsNothing() {
        assertThat(refusedOf(5000, Round.LONG_NANOS / 5000)).isZero();
    }
}
