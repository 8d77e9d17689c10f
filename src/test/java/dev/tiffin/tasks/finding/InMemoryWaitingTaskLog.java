package dev.tiffin.tasks.finding;

import dev.tiffin.tasks.checkpoint.Checkpoint;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskRecord;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;

/** Partitions whose records a test can move and delete while a search reads them. It belongs to the test's thread. */
final class InMemoryWaitingTaskLog implements WaitingTaskLog {
    static final int RECORDS_PER_READ = 10;

    private record Stored(long at, TaskRecord task) {}

    private final List<Partition> delayed = new ArrayList<>();
    private final List<Partition> queued = new ArrayList<>();
    Runnable beforeEachRead = () -> {};
    Future<Void> measured = Future.succeededFuture();
    int recordsRead;
    int measurements;

    final class Partition {
        private final long place = 7 - 5L * (delayed.size() + queued.size());
        private final long minWait;
        private final List<Stored> records = new ArrayList<>();
        private int beginning;
        Checkpoint checkpoint = Checkpoint.at(0);

        private Partition(long minWait) {
            this.minWait = minWait;
        }

        /** With no task, the record is another queue's. */
        void add(long storedAt, TaskRecord task) {
            records.add(new Stored(storedAt, task));
        }

        /** As a relay does: it stores the next record, commits, and at some time deletes what it has passed. */
        void moveFirstTo(Partition next, boolean trim) {
            int first = (int) checkpoint.offset();
            if (first < records.size()) {
                next.records.add(records.get(first));
                checkpoint = Checkpoint.at(first + 1);
                beginning = trim ? first + 1 : beginning;
            }
        }
    }

    Partition addDelayed(long minWait) {
        Partition partition = new Partition(minWait);
        delayed.add(partition);
        return partition;
    }

    Partition addQueued() {
        Partition partition = new Partition(0);
        queued.add(partition);
        return partition;
    }

    @Override
    public Future<List<DelayedSpan>> delayed(QueueSpec queue) {
        return measured.map(done -> delayed.stream().<DelayedSpan>map(Span::new).toList());
    }

    @Override
    public Future<List<QueueSpan>> queued(QueueSpec queue) {
        measurements++;
        return measured.map(done -> queued.stream().<QueueSpan>map(Span::new).toList());
    }

    private final class Span implements DelayedSpan, QueueSpan {
        private final Partition partition;
        private final Checkpoint checkpoint;
        private final long end;

        Span(Partition partition) {
            this.partition = partition;
            this.checkpoint = partition.checkpoint;
            this.end = partition.records.size();
        }

        @Override
        public long place() {
            return partition.place;
        }

        @Override
        public long first() {
            return checkpoint.offset();
        }

        @Override
        public long end() {
            return end;
        }

        @Override
        public long minWaitMillis() {
            return partition.minWait;
        }

        @Override
        public String runningRef(long offset) {
            return place() + ":" + offset;
        }

        @Override
        public boolean hasLargeCheckpoint() {
            return !checkpoint.evicted().isEmpty();
        }

        @Override
        public Future<Checkpoint> checkpoint() {
            return Future.succeededFuture(checkpoint);
        }

        @Override
        public Future<Long> scan(long from, RecordVisitor visitor) {
            beforeEachRead.run();
            long next = Math.max(from, partition.beginning);
            long until = Math.min(end, next + RECORDS_PER_READ);
            boolean more = true;
            while (more && next < until) {
                Stored record = partition.records.get((int) next);
                recordsRead++;
                more = visitor.visit(next++, record.at(), record.task());
            }
            return Future.succeededFuture(Math.min(next, end));
        }
    }
}
