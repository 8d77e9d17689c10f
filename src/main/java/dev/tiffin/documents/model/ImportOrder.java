package dev.tiffin.documents.model;

import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * What orders one namespace's imports, beside the stamps in its documents. A snapshot doesn't stamp the documents that it
 * finds unchanged, and an undo doesn't visit those that its job only stamped, so both are recorded once, here.
 *
 * @param undone jobs whose stamps no longer count, as a {@link WriteStamp} names them
 */
public record ImportOrder(List<Snapshot> snapshots, List<String> undone) {
    public static final ImportOrder NONE = new ImportOrder(List.of(), List.of());

    /** Older snapshots matter only if all these are undone. */
    private static final int MAX_SNAPSHOTS = 32;

    private static final int MAX_UNDONE = 500;

    public enum Extent {
        /** It may have confirmed any document, and will overwrite or delete the rest. */
        RUNNING,
        /** It may have confirmed any document. */
        CANCELLED,
        /** It also says which customers have no document. */
        COMPLETE,
        /** It is complete, and changed no document. */
        UNCHANGED
    }

    /**
     * One snapshot of the namespace.
     *
     * @param id the job's name
     * @param undatedRows some row has no time of its own, and so was true at {@code asOf}
     */
    public record Snapshot(String job, String id, Instant asOf, Extent extent, boolean undatedRows) {
        public Snapshot cancelled() {
            return new Snapshot(job, id, asOf, Extent.CANCELLED, undatedRows);
        }

        /** Only a snapshot that began after a job can have seen all that the job wrote. */
        private boolean follows(Instant time, String otherJob) {
            return job.compareTo(otherJob) > 0 && !asOf.isBefore(time);
        }

        private boolean isAfter(Instant time, String otherJob) {
            return !job.equals(otherJob) && stamp().compareTo(new WriteStamp(time, otherJob, 0)) > 0;
        }

        private WriteStamp stamp() {
            return new WriteStamp(asOf, job, 0);
        }
    }

    /** A snapshot only advances: from running to its end, and from dated rows to undated ones. */
    public ImportOrder with(Snapshot snapshot) {
        if (undone.contains(snapshot.job)) {
            return this;
        }
        Snapshot known = snapshots.stream()
                .filter(each -> each.job.equals(snapshot.job))
                .findAny()
                .orElse(snapshot);
        Snapshot advanced = new Snapshot(
                known.job,
                known.id,
                known.asOf,
                known.extent == Extent.RUNNING ? snapshot.extent : known.extent,
                known.undatedRows || snapshot.undatedRows);
        List<Snapshot> newest = Stream.concat(without(snapshot.job), Stream.of(advanced))
                .sorted(Comparator.comparing(Snapshot::stamp).reversed())
                .limit(MAX_SNAPSHOTS)
                .toList();
        return new ImportOrder(newest, undone);
    }

    private ImportOrder withUndone(String job) {
        List<String> newest = Stream.concat(Stream.of(job), undone.stream())
                .distinct()
                .limit(MAX_UNDONE)
                .toList();
        return new ImportOrder(without(job).toList(), newest);
    }

    /** A later snapshot of the same time that changed nothing is the job's export sent again, and goes with it. */
    public ImportOrder withUndone(String job, Instant exportedAt) {
        ImportOrder order = withUndone(job);
        for (Snapshot later : confirming(job, exportedAt)) {
            if (later.extent == Extent.UNCHANGED && later.asOf.equals(exportedAt)) {
                order = order.withUndone(later.job);
            }
        }
        return order;
    }

    private Stream<Snapshot> without(String job) {
        return snapshots.stream().filter(each -> !each.job.equals(job));
    }

    /** The document's newest stamp that still counts. An item remembers two, and then the one that made its version. */
    WriteStamp latestOf(DocumentState state) {
        WriteStamp before = state.provenance().stampBeforeImport();
        if (before == null || !undone.contains(state.latest().job())) {
            return state.latest();
        }
        return undone.contains(before.job()) ? Collections.min(List.of(before, state.changed())) : before;
    }

    /**
     * Whether a newer snapshot has settled the document that this row would change. A row's own time can be much older
     * than its export, so it is held against a snapshot only where that would have stamped the document with its own.
     */
    boolean supersedes(WriteStamp row, Instant exportedAt, boolean documentExists) {
        Instant knownAt = Collections.max(List.of(row.at(), exportedAt));
        return snapshots.stream()
                .filter(snapshot -> documentExists || snapshot.extent.compareTo(Extent.COMPLETE) >= 0)
                .anyMatch(snapshot ->
                        snapshot.isAfter(documentExists && snapshot.undatedRows ? row.at() : knownAt, row.job()));
    }

    public List<Snapshot> runningAfter(String job, Instant exportedAt) {
        return snapshots.stream()
                .filter(snapshot -> snapshot.extent == Extent.RUNNING && snapshot.follows(exportedAt, job))
                .toList();
    }

    /** The later snapshots that stand for all that the job wrote, so that undoing the job must leave it. */
    public List<Snapshot> confirming(String job, Instant exportedAt) {
        return snapshots.stream()
                .filter(snapshot -> snapshot.extent != Extent.CANCELLED && snapshot.follows(exportedAt, job))
                .toList();
    }
}
