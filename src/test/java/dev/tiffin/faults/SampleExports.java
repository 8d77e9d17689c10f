package dev.tiffin.faults;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tiffin.faults.HistoryEvent.Announced;
import dev.tiffin.faults.HistoryEvent.ExportRow;
import dev.tiffin.faults.HistoryEvent.ExportSent;
import dev.tiffin.faults.HistoryEvent.JobRested;
import dev.tiffin.faults.HistoryEvent.NamespaceRead;
import dev.tiffin.faults.HistoryEvent.StoredDocument;
import dev.tiffin.faults.HistoryEvent.WroteDuringJob;
import dev.tiffin.faults.RuleViolation.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Daily exports that keep every promise, for tests to doctor. A first snapshot has loaded four customers, who are named
 * for what the second does with them. That one also has a row for "new". Each call adds its events after the others.
 */
final class SampleExports {
    static final String OLD = "{\"n\":1,\"note\":true}";
    /** It has lost a field. */
    static final String EXPORTED = "{\"n\":2}";

    static final String PUT = "{\"n\":3,\"note\":true}";

    static final Map<String, StoredDocument> LOADED = Stream.of("same", "changed", "absent", "rejected")
            .collect(Collectors.toMap(customer -> customer, customer -> new StoredDocument(1, OLD)));
    static final Map<String, StoredDocument> ROWS_WRITTEN =
            with(with(LOADED, "changed", 2, EXPORTED), "new", 1, EXPORTED);
    static final Map<String, StoredDocument> COMPLETE = without(ROWS_WRITTEN, "absent");
    static final Map<String, StoredDocument> RESTORED = with(with(LOADED, "changed", 3, OLD), "absent", 3, OLD);

    static final String ROW_COUNTS = "rows=4 written=2 unchanged=1 rejected=1 created=1 changed=1 lost_fields/note=1";
    static final String DONE_COUNTS = ROW_COUNTS + " deleted=1";
    static final String HELD_COUNTS =
            "rows=4 unchanged=1 rejected=1 pending=2 preview/created=1 preview/changed=1 preview/lost_fields/note=1";

    private static final long LOADED_AS_OF = 500;
    private static final List<ExportRow> ROWS = List.of(
            new ExportRow("same", OLD),
            new ExportRow("changed", EXPORTED),
            new ExportRow("new", EXPORTED),
            new ExportRow("rejected", ExportRow.INVALID));

    private final List<HistoryEvent> events = new ArrayList<>();
    private long time = 1000;
    private long asked;
    private String job = "load";

    private SampleExports(long asOf, int missingRows) {
        List<ExportRow> rows = LOADED.keySet().stream()
                .map(customer -> new ExportRow(customer, OLD))
                .toList();
        events.add(new ExportSent(time, job, "daily", LOADED_AS_OF, rows, 0));
        rests(JobStage.DONE, "rows=4 written=4 created=4", LOADED);
        job = "second";
        events.add(new ExportSent(tick(), job, "daily", asOf, ROWS, missingRows));
        for (String customer : ROWS_WRITTEN.keySet()) {
            LongStream.rangeClosed(1, 4).forEach(version -> events.add(new Announced(time, customer, version)));
        }
    }

    static SampleExports snapshot() {
        return snapshotMissing(0);
    }

    static SampleExports snapshotMissing(int rows) {
        return new SampleExports(LOADED_AS_OF + 1, rows);
    }

    static SampleExports olderExport() {
        return new SampleExports(LOADED_AS_OF - 1, 0);
    }

    static SampleExports completeSnapshot() {
        return snapshot().rests(JobStage.DONE, DONE_COUNTS, COMPLETE);
    }

    static Map<String, StoredDocument> with(
            Map<String, StoredDocument> stored, String customer, long version, String data) {
        Map<String, StoredDocument> changed = new TreeMap<>(stored);
        changed.put(customer, new StoredDocument(version, data));
        return changed;
    }

    static Map<String, StoredDocument> without(Map<String, StoredDocument> stored, String customer) {
        Map<String, StoredDocument> fewer = new TreeMap<>(stored);
        fewer.remove(customer);
        return fewer;
    }

    /** The writes that follow race with the job. Without this call, it is asked for its next stage after them. */
    @CanIgnoreReturnValue
    SampleExports asks() {
        asked = tick();
        return this;
    }

    @CanIgnoreReturnValue
    SampleExports puts(String customer, long version) {
        return writes(customer, new StoredDocument(version, PUT));
    }

    @CanIgnoreReturnValue
    SampleExports erases(String customer) {
        return writes(customer, StoredDocument.NONE);
    }

    @CanIgnoreReturnValue
    private SampleExports writes(String customer, StoredDocument written) {
        time += 10;
        events.add(new WroteDuringJob(time, time - 5, job, customer, written));
        return this;
    }

    /** A next job, of an export that is older than all the others. */
    @CanIgnoreReturnValue
    SampleExports sendsOlder(ExportRow row) {
        job = "older";
        events.add(new ExportSent(tick(), job, "daily", 0, List.of(row), 0));
        return this;
    }

    @CanIgnoreReturnValue
    SampleExports rests(JobStage stage, String counts, Map<String, StoredDocument> stored) {
        return rests(stage, stage.state, counts, stored);
    }

    /** {@code counts} is like {@code rows=4 undo/kept=1}. Of two with one name, the later stands. */
    @CanIgnoreReturnValue
    SampleExports rests(JobStage stage, String state, String counts, Map<String, StoredDocument> stored) {
        Map<String, Long> parsed = new TreeMap<>();
        Stream.of(counts.split(" "))
                .map(count -> count.split("=", 2))
                .forEach(count -> parsed.put(count[0], Long.valueOf(count[1])));
        parsed.values().removeIf(count -> count == 0);
        time += 10;
        events.add(new JobRested(time, asked == 0 ? time - 5 : asked, job, stage, state, parsed, stored));
        asked = 0;
        return this;
    }

    @CanIgnoreReturnValue
    SampleExports reads(long millisLater, String source, String customer, StoredDocument served) {
        time += millisLater;
        events.add(new NamespaceRead(time, time, "daily", "node0", source, Map.of(customer, served)));
        return this;
    }

    @CanIgnoreReturnValue
    SampleExports neverAnnounces(String customer, long version) {
        events.removeIf(event ->
                event instanceof Announced change && change.customer().equals(customer) && change.version() == version);
        return this;
    }

    private long tick() {
        time += 10;
        return time;
    }

    List<Rule> brokenRules() {
        return new SampleHistory().with(events.toArray(HistoryEvent[]::new)).brokenRules();
    }
}
