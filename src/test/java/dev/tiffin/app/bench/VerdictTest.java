package dev.tiffin.app.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VerdictTest {
    private static final Result.Load LOAD =
            new Result.Load("http://127.0.0.1:1", "bench", 500, 1000, Duration.ofMinutes(1));

    private static Result run(double p50, double p99, long count, long failed) {
        Result.Figures figures = new Result.Figures(count, failed, "<script>", new Result.Latency(p50, p99), List.of());
        return new Result(Result.FORMAT, Instant.EPOCH, LOAD, Map.of("read", figures), List.of());
    }

    private static Result run(double p50) {
        return run(p50, 100, 10_000, 0);
    }

    private static Verdict after(double... p50s) {
        return new Verdict(Arrays.stream(p50s).mapToObj(VerdictTest::run).toList());
    }

    @Test
    void aYearOfNoiseRaisesNoAlarmAndADoublingIsCaughtOnAnyDay() {
        Random random = new Random(1);
        List<Result> earlier = new ArrayList<>(List.of(run(10)));
        for (int day = 0; day < 365; day++) {
            Result today = run(10 + 0.7 * random.nextGaussian());
            assertThat(new Verdict(earlier).faults(today)).isEmpty();
            assertThat(new Verdict(earlier).faults(run(20)))
                    .singleElement()
                    .asString()
                    .startsWith("read: p50 is 20.00 ms");
            earlier.add(today);
        }
    }

    @Test
    void theLimitFollowsTheNoiseButNotOneOddRun() {
        assertThat(after(10, 10, 10, 90).faults(run(14))).hasSize(1);
        assertThat(after(6, 8, 10, 12, 14).faults(run(14))).isEmpty();
        assertThat(after(10).faults(run(14))).isEmpty();
        assertThat(after(0.2, 0.2, 0.2).faults(run(1))).isEmpty();
    }

    @Test
    void aSlowdownThatLastsDoesNotBecomeTheBaseline() {
        List<Result> earlier = new ArrayList<>(List.of(run(10)));
        for (int day = 0; day < 20; day++) {
            earlier.add(run(30).judged(new Verdict(earlier).faults(run(30))));
        }
        assertThat(earlier.get(20).faults()).hasSize(1);
    }

    @Test
    void theArchiveKeepsTheBaselineThroughAnyNumberOfFailedRuns(@TempDir Path folder) {
        Archive archive = new Archive(folder);
        for (int hour = 0; hour < 80; hour++) {
            Result run = new Result(
                    Result.FORMAT,
                    Instant.EPOCH.plus(Duration.ofHours(hour)),
                    LOAD,
                    run(hour == 0 ? 10 : 30).calls(),
                    List.of());
            archive.add(run.judged(new Verdict(archive.like(LOAD)).faults(run)), "");
        }

        assertThat(new Verdict(archive.like(LOAD)).faults(run(30))).hasSize(1);
    }

    @Test
    void theTailIsJudgedOnlyOnEnoughCalls() {
        assertThat(after(10).faults(run(10, 400, 10_000, 0)))
                .singleElement()
                .asString()
                .contains("p99");
        assertThat(new Verdict(List.of(run(10, 100, 200, 0))).faults(run(10, 400, 200, 0)))
                .isEmpty();
    }

    @Test
    void failedCallsAreAFaultWithNoBaselineAndTheirCauseStaysText() {
        Result failing = run(1, 1, 10_000, 11);
        Result judged = failing.judged(after().faults(failing));

        assertThat(after().faults(run(1, 1, 10_000, 10))).isEmpty();
        assertThat(HtmlReport.of(judged, after()))
                .contains("11 of 10000 failed, first with: &lt;script&gt;")
                .doesNotContain("<script>");
    }
}
