package dev.tiffin.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tiffin.faults.HistoryEvent.Announced;
import dev.tiffin.faults.HistoryEvent.BatchCounts;
import dev.tiffin.faults.HistoryEvent.Buried;
import dev.tiffin.faults.HistoryEvent.BurstEnded;
import dev.tiffin.faults.HistoryEvent.CalledBack;
import dev.tiffin.faults.HistoryEvent.Chained;
import dev.tiffin.faults.HistoryEvent.Closed;
import dev.tiffin.faults.HistoryEvent.Debounced;
import dev.tiffin.faults.HistoryEvent.Ended;
import dev.tiffin.faults.HistoryEvent.ExportSent;
import dev.tiffin.faults.HistoryEvent.Followed;
import dev.tiffin.faults.HistoryEvent.Imported;
import dev.tiffin.faults.HistoryEvent.JobRested;
import dev.tiffin.faults.HistoryEvent.Read;
import dev.tiffin.faults.HistoryEvent.Recovered;
import dev.tiffin.faults.HistoryEvent.Result;
import dev.tiffin.faults.HistoryEvent.Rows;
import dev.tiffin.faults.HistoryEvent.Started;
import dev.tiffin.faults.HistoryEvent.Submitted;
import dev.tiffin.faults.HistoryEvent.Tracked;
import dev.tiffin.faults.HistoryEvent.Wrote;
import dev.tiffin.faults.HistoryEvent.WroteOnce;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A small history that keeps every promise, for tests to doctor. */
final class SampleHistory {
    static final Rows ROWS = new Rows(10, 8, 1, 1);

    private final Map<String, HistoryEvent> events = new LinkedHashMap<>();

    SampleHistory() {
        events.put("submit a", new Submitted(110, 100, "q", "a", "k", 0, false, Result.ACKNOWLEDGED));
        events.put("submit b", new Submitted(130, 120, "q", "b", "k", 0, false, Result.ACKNOWLEDGED));
        events.put("submit later", new Submitted(130, 120, "q", "later", null, 500, false, Result.ACKNOWLEDGED));
        events.put("submit doomed", new Submitted(130, 120, "q", "doomed", null, 0, true, Result.ACKNOWLEDGED));
        events.put("submit refused", new Submitted(150, 140, "q", "refused", "k", 0, false, Result.NOT_STORED));
        events.put("submit unsure", new Submitted(170, 160, "q", "unsure", "k", 0, false, Result.UNKNOWN));
        ran("a", 200, "done");
        ran("b", 300, "done");
        ran("doomed", 400, "fail");
        ran("later", 500, "done");
        events.put(
                "submit capped",
                new Submitted(130, 120, CappedClient.QUEUE, "capped", null, 0, false, Result.ACKNOWLEDGED));
        ran("capped", 200, "done");
        events.put("chain", new Chained(130, "capped", "capped-then", "capped-dead"));
        events.put("then", new Followed(260, "capped-then", "capped", "capped1", null));
        events.put("close", new Closed(140, "empty", List.of()));
        events.put("callback", new CalledBack(150, "callback", "empty", new BatchCounts(0, 0, 0, 0, 0)));
        events.put("debounce", new Debounced(110, 100, "only", "menu", 50, Result.ACKNOWLEDGED));
        events.put("burst", new BurstEnded(160, "only"));
        events.put("add 5", new Wrote(1100, 1000, "node0", "c", true, 5, Result.ACKNOWLEDGED, 1));
        events.put("add 7", new Wrote(2100, 2000, "node0", "c", true, 7, Result.ACKNOWLEDGED, 2));
        events.put("add 9", new Wrote(2300, 2200, "node0", "c", true, 9, Result.NOT_STORED, 0));
        events.put("change 1", new Announced(2400, "c", 1));
        events.put("change 2", new Announced(2400, "c", 2));
        events.put("read", read(4000, "node1", "cache", 2, 12));
        events.put("put once", new WroteOnce(1000, "once", 1, Result.ACKNOWLEDGED, 1));
        events.put("change once", new Announced(1100, "once", 1));
        events.put("export", new ExportSent(1000, "empty", "unused", 990, List.of(), 0));
        events.put("undo", new JobRested(1200, 1100, "empty", JobStage.UNDONE_MIDWAY, "undone", Map.of(), Map.of()));
        events.put("recovered", new Recovered(5000));
        events.put("buried", new Buried(5000, "doomed"));
        events.put("status", new Tracked(5000, "a", "done"));
        events.put("import", new Imported(5000, "job", ROWS, ROWS, ROWS));
    }

    private void ran(String id, long at, String outcome) {
        events.put("start " + id, new Started(at, id, id + 1, "session", at + 8000));
        events.put("end " + id, new Ended(at + 50, id, id + 1, outcome));
    }

    static Read read(long sent, String node, String source, long version, long value) {
        return new Read(sent + 10, sent, node, "c", source, 0, version, value);
    }

    /** Of the customer whose writes are never retried. */
    static Read readOnce(long sent, String source, long version, long value) {
        return new Read(sent + 10, sent, "node1", "once", source, 0, version, value);
    }

    /** An acknowledged task with no key, which is done as soon as it starts, each time. */
    @CanIgnoreReturnValue
    SampleHistory withTask(String queue, String id, long sent, long due, long... starts) {
        with(new Submitted(sent + 10, sent, queue, id, null, due, false, Result.ACKNOWLEDGED));
        for (long at : starts) {
            with(new Started(at, id, id + at, "session", at + 8000), new Ended(at + 1, id, id + at, "done"));
        }
        return this;
    }

    @CanIgnoreReturnValue
    SampleHistory without(String... names) {
        Stream.of(names)
                .forEach(name -> assertThat(events.remove(name)).as(name).isNotNull());
        return this;
    }

    @CanIgnoreReturnValue
    SampleHistory with(HistoryEvent... more) {
        Stream.of(more).forEach(event -> events.put(event.toString(), event));
        return this;
    }

    RunHistory history() {
        return new RunHistory(events.values().stream()
                .sorted(Comparator.comparingLong(HistoryEvent::at))
                .toList());
    }

    List<RuleViolation.Rule> brokenRules() {
        return HistoryChecker.check(history()).stream()
                .map(RuleViolation::rule)
                .distinct()
                .toList();
    }
}
