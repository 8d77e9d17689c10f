package dev.tiffin.tasks.schedules;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.StoredCodec;
import dev.tiffin.platform.json.StoredFormat;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How a schedule is stored. A node of the first release goes by {@code cron} alone. */
class ScheduleTest {
    private static final StoredCodec<Schedule> CODEC = new StoredFormat("a schedule", 1).json(Schedule.class);
    private static final Instant SINCE = Instant.parse("2026-01-01T00:00:00Z");
    private static final String STORED = """
            {"format":1,"name":"s","cron":"%s","timezone":"UTC","queue":"q","task":"{}","since":"2026-01-01T00:00:00Z"%s}""";

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            */5  9-17 * jan Mon-Fri ; */5  9-17 * jan Mon-Fri
            0 0 0 13 * FRI          ; 0 0 0 13 * FRI
            0 9 * * SUN-THU         ; 0 9 * * 0,1,2,3,4
            0 0 23-1 * March *      ; 0 0 0,1,23 * 3 *
            @daily                  ; 0 0 * * *
            0 0 L * *               ; 0 0 30 2 *
            0 0 */2 * SAT           ; 0 0 30 2 *
            """)
    void anOlderNodeIsGivenTheSameTimesOrNone(String written, String portable) {
        Schedule schedule = Schedule.of("s", written, "UTC", "q", "{}", SINCE);
        String expression = written.equals(portable) ? "" : ",\"expression\":\"" + written + "\"";
        assertThat(new String(CODEC.encode(schedule), UTF_8)).isEqualTo(STORED.formatted(portable, expression));

        Schedule read = Json.read(CODEC.encode(schedule), Schedule.class);
        assertThat(read).isEqualTo(schedule);
        assertThat(read.writtenCron()).isEqualTo(written);
    }

    @Test
    void anOlderNodeIsGivenNoTimesForAPausedOne() {
        Schedule paused = Schedule.of("s", "0 3 * * *", "UTC", "q", "{}", SINCE).asPaused();
        assertThat(new String(CODEC.encode(paused), UTF_8))
                .isEqualTo(STORED.formatted("0 0 30 2 *", ",\"expression\":\"0 3 * * *\",\"paused\":true"));
        assertThat(CODEC.decode(CODEC.encode(paused))).isEqualTo(paused);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            30 2 * * *        ; 2026-01-01T02:30:00Z
            /20 +3 * * *      ; 2026-01-01T03:00:00Z
            0 0 * * SUN/2     ; 2026-01-03T00:00:00Z
            0|30 9|8 * * *    ; 2026-01-01T08:30:00Z
            0 0 * * 1-5/TUE   ; 2026-01-02T00:00:00Z
            3-9/2/7 4-5- * * * ; 2026-01-01T04:03:00Z
            """)
    void whatTheFirstReleaseTookStillFires(String cron, Instant first) {
        Schedule stored = Json.read(STORED.formatted(cron, "").getBytes(UTF_8), Schedule.class);
        assertThat(stored.times().nextTickAfter(SINCE)).contains(first);
    }
}
