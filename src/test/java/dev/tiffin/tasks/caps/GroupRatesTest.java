package dev.tiffin.tasks.caps;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GroupRatesTest {
    private static final long NOW = 1_900_000_000_000L;
    private static final long DAY = 100_000_000;

    private final GroupRates rates = new GroupRates();

    @ParameterizedTest
    @ValueSource(doubles = {0.5, 1, 3, 40, 700, 20_000})
    void aBusyGroupReachesItsRateAndNoSecondPassesIt(double rate) {
        rates.setRate(rate);
        SplittableRandom random = new SplittableRandom(1);
        List<Long> starts = new ArrayList<>();
        for (long now = NOW; now < NOW + 10_000; now += 20 + random.nextInt(10)) {
            while (rates.freeAt(7, now) == now) {
                start(7, now);
                starts.add(now);
            }
        }

        assertThat((double) starts.size()).isBetween(rate * 9.7, rate * 10.05 + 1);
        int most = (int) (rate * (1000 + GroupRates.CATCH_UP_MS) / 1000) + 1;
        for (int i = most; i < starts.size(); i++) {
            assertThat(starts.get(i) - starts.get(i - most) >= 1000).isTrue();
        }
    }

    @Test
    void startsThatWaitForAWriteDoNotPileUp() {
        rates.setRate(100);
        int reserved = 0;
        for (long now = NOW; now < NOW + 10_000; now++) {
            if (rates.freeAt(7, now) == now) {
                rates.reserve(7, now);
                reserved++;
            }
        }
        assertThat(reserved).isEqualTo(25);
    }

    @Test
    void aSlowRateCountsFromTheDeliveryAndNotFromAStartThatWasWithdrawn() {
        rates.setRate(0.1);
        rates.reserve(7, NOW);
        assertThat(rates.freeAt(7, NOW + 60_000)).isEqualTo(Long.MAX_VALUE);
        rates.withdrawn(7);
        assertThat(rates.freeAt(7, NOW + 1)).isEqualTo(NOW + 1);
        rates.reserve(7, NOW + 1);
        rates.delivered(7, NOW + 3000);
        assertThat(rates.freeAt(7, NOW + 3000)).isEqualTo(NOW + 13_000);
    }

    @Test
    void aNewRateCountsFromTheLastStart() {
        rates.setRate(0.00001);
        start(7, NOW);
        rates.setRate(0.5);
        assertThat(rates.freeAt(7, NOW)).isEqualTo(NOW + 2000);
    }

    @Test
    void withTooManyGroupsANewOneWaitsForTheOldestToBeForgotten() {
        rates.setRate(0.00001);
        for (int group = 0; group < GroupRates.MAX_GROUPS; group++) {
            start(group, NOW + group);
        }
        long forgotten = rates.freeAt(-1, NOW + GroupRates.MAX_GROUPS);

        assertThat(forgotten).isBetween(NOW + DAY, NOW + DAY + 100);
        assertThat(rates.freeAt(-1, forgotten)).isEqualTo(forgotten);
        assertThat(rates.freeAt(-1, NOW + 2 * DAY)).isEqualTo(NOW + 2 * DAY);
        assertThat(rates.size()).isZero();
    }

    @Test
    void theLaterOfItsOwnStartAndAnotherOwnersCounts() {
        rates.setRate(0.1);
        start(1, NOW);
        start(2, NOW);
        rates.restore(
                List.of(new GroupStart(3, NOW - 20_000), new GroupStart(1, NOW - 500), new GroupStart(2, NOW + 500)),
                NOW);

        assertThat(rates.size()).isEqualTo(2);
        assertThat(rates.freeAt(1, NOW)).isEqualTo(NOW + 10_000);
        assertThat(rates.freeAt(2, NOW)).isEqualTo(NOW + 10_500);
    }

    private void start(long group, long now) {
        rates.reserve(group, now);
        rates.delivered(group, now);
    }
}
