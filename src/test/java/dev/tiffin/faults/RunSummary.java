package dev.tiffin.faults;

import dev.tiffin.faults.HistoryEvent.Buried;
import dev.tiffin.faults.HistoryEvent.BurstEnded;
import dev.tiffin.faults.HistoryEvent.CalledBack;
import dev.tiffin.faults.HistoryEvent.Closed;
import dev.tiffin.faults.HistoryEvent.Debounced;
import dev.tiffin.faults.HistoryEvent.Ended;
import dev.tiffin.faults.HistoryEvent.Erased;
import dev.tiffin.faults.HistoryEvent.Followed;
import dev.tiffin.faults.HistoryEvent.Imported;
import dev.tiffin.faults.HistoryEvent.JobRested;
import dev.tiffin.faults.HistoryEvent.Read;
import dev.tiffin.faults.HistoryEvent.Recovered;
import dev.tiffin.faults.HistoryEvent.Result;
import dev.tiffin.faults.HistoryEvent.Started;
import dev.tiffin.faults.HistoryEvent.Struck;
import dev.tiffin.faults.HistoryEvent.Submitted;
import dev.tiffin.faults.HistoryEvent.Wrote;
import dev.tiffin.faults.HistoryEvent.WroteDuringJob;
import dev.tiffin.faults.HistoryEvent.WroteOnce;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A run's figures and its verdict, for people. */
record RunSummary(RunHistory history, List<RuleViolation> violations) {
    private static final int EXAMPLES = 3;

    static RunSummary of(RunHistory history) {
        return new RunSummary(history, HistoryChecker.check(history));
    }

    @Override
    public String toString() {
        List<String> lines = new ArrayList<>();
        lines.add("faults: " + tally(history.all(Struck.class), Struck::kind));
        lines.add("submits: " + tally(history.all(Submitted.class), Submitted::result));
        lines.add("dead letters: " + history.all(Buried.class).count());
        lines.add("tasks finished more than once: " + duplicates());
        lines.add("most capped tasks at once: " + CapRules.peaks(history));
        lines.add("next tasks run: "
                + tally(history.all(Followed.class), next -> next.error() == null ? "then" : "on_dead"));
        lines.add("batches: %d, with %d runs of callbacks"
                .formatted(
                        history.all(Closed.class).count(),
                        history.all(CalledBack.class).count()));
        lines.add("debounced submits: %s, with %d runs"
                .formatted(
                        tally(history.all(Debounced.class), Debounced::result),
                        history.all(BurstEnded.class).count()));
        lines.add("writes: " + tally(history.all(Wrote.class), Wrote::result));
        lines.add("writes sent once: " + tally(history.all(WroteOnce.class), WroteOnce::result));
        lines.add("erasures: " + tally(history.all(Erased.class), Erased::result));
        lines.add("reads: " + tally(history.all(Read.class), Read::source));
        lines.add("import rows: "
                + history.all(Imported.class).mapToLong(job -> job.sent().all()).sum());
        lines.add("stages of daily exports: " + tally(history.all(JobRested.class), JobRested::stage));
        lines.add("writes during them: "
                + tally(history.all(WroteDuringJob.class), write -> write.erases() ? "erasure" : "put"));
        lines.add("longest stall, in ms: submits %d, tasks %d, writes %d, reads %d"
                .formatted(
                        stall(history.all(Submitted.class).filter(task -> task.result() == Result.ACKNOWLEDGED)),
                        stall(history.all(Ended.class)
                                .filter(end -> end.outcome().equals("done"))),
                        stall(history.all(Wrote.class).filter(write -> write.result() == Result.ACKNOWLEDGED)),
                        stall(history.all(Read.class)
                                .filter(read -> !read.source().equals("copy")))));
        lines.add("longest wait of one task for its first start, in ms: " + longestWait());
        history.all(Recovered.class)
                .forEach(end -> lines.add("from the last fault to idle and healthy, in ms: "
                        + (end.at() - history.healedAt().orElse(end.at()))));
        ResourceGrowthRules.of(history).forEach(level -> lines.add(level.toString()));
        lines.add("violations: " + tally(violations.stream(), RuleViolation::rule));
        violations.stream()
                .collect(Collectors.groupingBy(RuleViolation::rule, TreeMap::new, Collectors.toList()))
                .values()
                .forEach(alike -> alike.stream().limit(EXAMPLES).forEach(example -> lines.add("  " + example)));
        return String.join("\n", lines);
    }

    long duplicates() {
        return history.by(Ended.class, Ended::id).values().stream()
                .filter(ends -> ends.stream().filter(Ended::finishes).count() > 1)
                .count();
    }

    /** The longest time in which the whole fleet had no such success, while the load ran. */
    long stall(Stream<? extends HistoryEvent> successes) {
        long end = history.all(Submitted.class).mapToLong(Submitted::at).max().orElse(0);
        long[] times = LongStream.concat(
                        successes.mapToLong(HistoryEvent::at).filter(at -> at < end), LongStream.of(end))
                .sorted()
                .toArray();
        return IntStream.range(1, times.length)
                .mapToLong(i -> times[i] - times[i - 1])
                .max()
                .orElse(0);
    }

    long longestWait() {
        Map<String, List<Started>> starts = history.by(Started.class, Started::id);
        return history.all(Submitted.class)
                .filter(task -> task.result() == Result.ACKNOWLEDGED && starts.containsKey(task.id()))
                .mapToLong(task -> starts.get(task.id()).get(0).at() - Math.max(task.at(), task.due()))
                .max()
                .orElse(0);
    }

    private static <T> String tally(Stream<T> things, Function<T, Object> kind) {
        Map<String, Long> counts = things.collect(Collectors.groupingBy(
                thing -> kind.apply(thing).toString().toLowerCase(Locale.ROOT), TreeMap::new, Collectors.counting()));
        return counts.values().stream().mapToLong(Long::longValue).sum() + (counts.isEmpty() ? "" : " " + counts);
    }
}
