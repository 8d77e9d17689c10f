package dev.tiffin.metadata.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ConfirmationTest {
    private final Confirmation confirmation = new Confirmation(ms(0));

    private static long ms(long millis) {
        return TimeUnit.MILLISECONDS.toNanos(millis);
    }

    private boolean holdsAfterAnswerAt(long millis) {
        confirmation.confirm(ms(millis - 10), ms(millis));
        return confirmation.holds(ms(millis));
    }

    @Test
    void anAnswerHoldsForASecondFromItsQuestion() {
        assertThat(confirmation.holds(ms(1))).isFalse();

        assertThat(holdsAfterAnswerAt(5010)).isTrue();
        assertThat(confirmation.holds(ms(5999))).isTrue();
        assertThat(confirmation.holds(ms(6000))).isFalse();
        assertThat(confirmation.isLost(ms(16_000))).isFalse();
        assertThat(confirmation.isLost(ms(16_001))).isTrue();
    }

    @Test
    void aHiccupEndsWithTheNextAnswer() {
        assertThat(holdsAfterAnswerAt(100)).isTrue();
        assertThat(holdsAfterAnswerAt(1900)).isTrue();
    }

    @Test
    void aBrokerThatThawsIsNotBelievedForThreeSeconds() {
        assertThat(holdsAfterAnswerAt(100)).isTrue();

        for (long at = 9000; at < 12_000; at += 200) {
            assertThat(holdsAfterAnswerAt(at)).as("at %d ms", at).isFalse();
        }
        assertThat(holdsAfterAnswerAt(12_000)).isTrue();
    }
}
