package dev.tiffin.tasks.batches;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tiffin.platform.json.StoredFormat;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.platform.store.StateTable;
import dev.tiffin.tasks.model.QueueSpec;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The queues that have ever been given a member. Their records must not be deleted unread, so a purge or a delete leaves
 * that to {@link RemovedMemberSweeper}. Safe on any thread.
 */
public final class MemberQueues {
    private static final int MAX_REMEMBERED = 10_000;

    /** {@code sweptPurges} are the queue's purges whose members have been counted. */
    record Entry(String name, String incarnation, Map<String, Instant> sweptPurges) {
        static Entry of(QueueSpec queue) {
            return new Entry(queue.name(), queue.incarnation(), queue.purges());
        }

        String queueId() {
            return name + "." + incarnation;
        }
    }

    private final StateTable<Entry> table;
    private final Cache<String, Boolean> added =
            Caffeine.newBuilder().maximumSize(MAX_REMEMBERED).build();

    public MemberQueues(StateStore store) {
        table = new StateTable<>(store, "batch-queues", new StoredFormat("a queue with batches", 1).json(Entry.class));
    }

    public Future<Boolean> contains(QueueSpec queue) {
        return table.get(queue.id()).map(Optional::isPresent);
    }

    Future<?> add(QueueSpec queue) {
        return added.getIfPresent(queue.id()) != null
                ? Future.succeededFuture()
                : table.update(queue.id(), null, Entry.of(queue), first -> first)
                        .onSuccess(stored -> added.put(queue.id(), true));
    }

    Future<List<Entry>> all() {
        List<Entry> entries = new ArrayList<>();
        return table.forEach(entries::add).map(entries);
    }

    Future<?> recordSweep(QueueSpec queue) {
        return table.update(queue.id(), null, stored -> stored.map(before -> Entry.of(queue)));
    }

    Future<Void> remove(QueueSpec queue) {
        return table.delete(queue.id());
    }
}
