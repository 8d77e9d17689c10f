package dev.tiffin.faults;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** One line of a run's history: what a client, a worker or the run itself saw. Times are the machine's, in milliseconds. */
sealed interface HistoryEvent {
    long at();

    /** What a client knows of a submit or a write. */
    enum Result {
        ACKNOWLEDGED,
        NOT_STORED,
        UNKNOWN
    }

    /** A key's tasks are submitted one call after another. {@code due} is 0 without a delay. */
    record Submitted(
            long at, long sent, String queue, String id, String key, long due, boolean doomed, Result result, Lane lane)
            implements HistoryEvent {
        Submitted(long at, long sent, String queue, String id, String key, long due, boolean doomed, Result result) {
            this(at, sent, queue, id, key, due, doomed, result, new Lane("normal", "", "work"));
        }
    }

    /** The group of a task with none is empty. */
    record Lane(String priority, String group, String name) {}

    /** A submitted task has a {@code then} and an {@code on_dead} with these ids. Both have its key. */
    record Chained(long at, String id, String then, String onDead) implements HistoryEvent {}

    /** A next task ran, with this {@code parent}. A worker gives the name of its run as its result or its error. */
    record Followed(long at, String id, String parent, String result, String error) implements HistoryEvent {}

    /** A batch was closed with the number of these members, each of which had been acknowledged. */
    record Closed(long at, String batch, List<String> members) implements HistoryEvent {}

    /** A batch's callback ran. */
    record CalledBack(long at, String id, String batch, BatchCounts counts) implements HistoryEvent {}

    /** A batch's status at the end. */
    record BatchShown(long at, String batch, String state, BatchCounts counts) implements HistoryEvent {}

    record BatchCounts(long tasks, long done, long dead, long cancelled, long expired) {}

    /** A task was submitted with a debounce. A key's tasks are submitted one call after another. */
    record Debounced(long at, long sent, String id, String key, long waitMillis, Result result)
            implements HistoryEvent {}

    /** A debounced task ran. */
    record BurstEnded(long at, String id) implements HistoryEvent {}

    /** {@code run} names the delivery, and {@code session} the connection that took it, or the process as NODE/LIFE. */
    record Started(long at, String id, String run, String session, long deadline, int attempt) implements HistoryEvent {
        Started(long at, String id, String run, String session, long deadline) {
            this(at, id, run, session, deadline, 1);
        }

        boolean isOnBridge() {
            return session.startsWith("tiffin.worker.");
        }

        boolean isInNode(String node) {
            return session.startsWith(node + "/");
        }
    }

    /** It is noted before the node is told. The outcome is the bridge's, "stopped", or "overdue" if no stop came. */
    record Ended(long at, String id, String run, String outcome) implements HistoryEvent {
        boolean finishes() {
            return outcome.equals("done") || outcome.equals("fail");
        }
    }

    /** A task that the list of dead letters has at the end. */
    record Buried(long at, String id) implements HistoryEvent {}

    /** A tracked task's status at the end. */
    record Tracked(long at, String id, String state) implements HistoryEvent {}

    /** It sets a customer's number to {@code value}, or adds that. {@code sent} is the time of its first try. */
    record Wrote(
            long at, long sent, String node, String customer, boolean adds, long value, Result result, long version)
            implements HistoryEvent {}

    /** A PUT that is never sent again, to a customer whom no other client writes. */
    record WroteOnce(long at, String customer, long value, Result result, long version) implements HistoryEvent {}

    /** An erasure that is never sent again. No write of the customer follows it. */
    record Erased(long at, String customer, Result result) implements HistoryEvent {}

    /** A counter got an increment of 1 under each of so many idempotency keys, and then had the value {@code found}. */
    record Counted(long at, String customer, long keys, long found) implements HistoryEvent {}

    /**
     * The source is the reply's, or "consistent" for such a read. At the end it is "copy" for the fallback copy, and
     * "last" for a node's cache. An absent document has version 0 and value 0.
     */
    record Read(long at, long sent, String node, String customer, String source, long age, long version, long value)
            implements HistoryEvent {}

    /** An {@code on_change} task ran. */
    record Announced(long at, String customer, long version) implements HistoryEvent {}

    /** The rows that a job was sent, those that its report counts, and those that the store and the rejects show. */
    record Imported(long at, String job, Rows sent, Rows reported, Rows found) implements HistoryEvent {}

    record Rows(long all, long written, long stale, long rejected) {}

    /**
     * A job of a daily export begins. {@code asOf} is before all of its {@link WroteDuringJob}s.
     *
     * @param missingRows how many more rows the job is said to have, which are never sent
     */
    record ExportSent(long at, String job, String namespace, long asOf, List<ExportRow> rows, int missingRows)
            implements HistoryEvent {
        Map<String, String> validRows() {
            return rows.stream()
                    .filter(row -> !row.data().equals(ExportRow.INVALID))
                    .collect(Collectors.toMap(ExportRow::customer, ExportRow::data));
        }

        boolean rejects(String customer) {
            return rows.contains(new ExportRow(customer, ExportRow.INVALID));
        }
    }

    record ExportRow(String customer, String data) {
        /** It fails the schema. */
        static final String INVALID = "{\"n\":\"ten\"}";
    }

    /** {@code data} is compact JSON. */
    record StoredDocument(long version, String data) {
        static final StoredDocument NONE = new StoredDocument(0, null);

        boolean exists() {
            return data != null;
        }
    }

    /** An acknowledged PUT or, if it left no document, an erasure. {@code sent} is the time of its first try. */
    record WroteDuringJob(long at, long sent, String job, String customer, StoredDocument written)
            implements HistoryEvent {
        boolean erases() {
            return !written.exists();
        }
    }

    /**
     * A job's report and its namespace's documents, once the job could do no more by itself.
     *
     * @param asked when the first call that should bring it to this stage was sent
     * @param counts those of the report that are not 0
     */
    record JobRested(
            long at,
            long asked,
            String job,
            JobStage stage,
            String state,
            Map<String, Long> counts,
            Map<String, StoredDocument> stored)
            implements HistoryEvent {
        StoredDocument documentOf(String customer) {
            return stored.getOrDefault(customer, StoredDocument.NONE);
        }
    }

    /** Customers of a daily export's namespace, from one source, which is named as that of a {@link Read}. */
    record NamespaceRead(
            long at, long sent, String namespace, String node, String source, Map<String, StoredDocument> documents)
            implements HistoryEvent {}

    record Struck(long at, int number, String kind, String target) implements HistoryEvent {}

    record Healed(long at, int number) implements HistoryEvent {}

    /** The node could reach no broker from {@code from} until now. */
    record CutOff(long at, long from, String node) implements HistoryEvent {}

    /** From {@code from} until now one of the queue's partitions had no leader, and nothing else was wrong. */
    record Leaderless(long at, long from, String queue) implements HistoryEvent {
        boolean covers(long first, long last) {
            return from <= first && last <= at;
        }
    }

    /** From {@code from} until now every bridge worker of a queue was replaced, and its group had so many rebalances. */
    record Deployed(long at, long from, long rebalances) implements HistoryEvent {}

    /** Every node is healthy and takes work, and no work is left. */
    record Recovered(long at) implements HistoryEvent {}

    /** Something that no fault excuses, such as a 500 or a process that ended by itself. */
    record Trouble(long at, String what) implements HistoryEvent {}

    record Sampled(long at, String node, long heap, long threads, long files) implements HistoryEvent {}
}
