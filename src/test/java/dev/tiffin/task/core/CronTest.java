package dev.tiffin.task.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.ZoneId;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CronTest {
    /** London's clocks skip 01:00 to 02:00 on 29 March 2026, and repeat that hour on 25 October. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            30 1 * * *    | 2026-03-28T00:00:00Z | 03-28T01:30 03-29T01:00 03-30T00:30
            30 1 * * *    | 2026-10-24T00:00:00Z | 10-24T00:30 10-25T00:30 10-26T01:30
            */20 1 * * *  | 2026-03-29T00:00:00Z | 03-29T01:00 03-30T00:00 03-30T00:20
            30 * * * *    | 2026-03-29T00:00:00Z | 03-29T00:30 03-29T01:30 03-29T02:30
            30 * * * *    | 2026-10-25T00:00:00Z | 10-25T00:30 10-25T01:30 10-25T02:30
            0 9 * * MON   | 2026-03-20T00:00:00Z | 03-23T09:00 03-30T08:00 04-06T08:00
            0 0 13 * FRI  | 2026-01-08T00:00:00Z | 01-09T00:00 01-13T00:00 01-16T00:00
            """)
    void aSkippedTimeFiresAtTheChangeAndARepeatedOneOnceUnlessItIsHourly(
            String expression, Instant from, String ticks) {
        Cron cron = new Cron(expression, ZoneId.of("Europe/London"));
        assertThat(Stream.iterate(from, time -> cron.after(time).orElseThrow())
                        .skip(1)
                        .limit(3)
                        .map(tick -> tick.toString().substring(5, 16)))
                .containsExactly(ticks.split(" ", -1));
    }

    @Test
    void aNodeThatStartsInTheRepeatedHourDoesNotFireAgain() {
        assertThat(new Cron("30 1 * * *", ZoneId.of("Europe/London")).after(Instant.parse("2026-10-25T01:10:00Z")))
                .contains(Instant.parse("2026-10-26T01:30:00Z"));
    }
}
