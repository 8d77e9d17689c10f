package dev.tiffin.metadata.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class BreakerTest {
    private final Breaker breaker = new Breaker();

    @Test
    void scatteredFailuresLeaveItClosed() {
        for (int i = 0; i < 100; i++) {
            IntStream.range(1, Breaker.FAILURES).forEach(breaker::failed);
            assertThat(breaker.allows(0)).isTrue();
            breaker.succeeded();
        }
    }

    @Test
    void onceOpenItLetsOneReadThroughAtIntervalsUntilOneSucceeds() {
        IntStream.range(0, Breaker.FAILURES).forEach(failure -> breaker.failed(0));

        long step = Breaker.PROBE_EVERY_NANOS / 10;
        assertThat(LongStream.range(0, 35).filter(tick -> breaker.allows(tick * step)))
                .containsExactly(10L, 20L, 30L);

        breaker.succeeded();
        assertThat(breaker.allows(35 * step)).isTrue();
    }
}
