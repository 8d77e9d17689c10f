package dev.tiffin.tasks.withdrawals;

import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.json.StoredCodec;
import dev.tiffin.platform.json.StoredFormat;
import dev.tiffin.platform.store.StateItem;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.tasks.model.Withdrawal;
import io.vertx.core.Future;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** One queue's withdrawals in the store, in the order in which they were made, so that a node can read just the new ones. */
record WithdrawalStore(StateStore store, String queueId, Clock clock) {
    private static final StoredCodec<Item> CODEC = new StoredFormat("a withdrawal", 1).json(Item.class);

    /** Past its task's due time, for a wait in a queue that is paused or has no worker. */
    private static final Duration LIFE = Duration.ofDays(365);

    /** Past its task's end, for a second copy of the record that a relay's crash has left. */
    private static final Duration LIFE_ONCE_ENDED = Duration.ofHours(1);

    private static final int PAGE = 500;

    /** A withdrawal under its sort key. */
    record Entry(String key, Withdrawal withdrawal, boolean ended) {}

    record Item(Withdrawal withdrawal, boolean ended) {}

    /** The keys of those that were made after this time sort after it. */
    static String keyAt(long time) {
        return "%015d".formatted(Math.max(0, time));
    }

    Future<Entry> add(Withdrawal withdrawal) {
        long now = clock.millis();
        Entry entry = new Entry(keyAt(now) + "/" + UUID.randomUUID(), withdrawal, false);
        return write(
                entry, Instant.ofEpochMilli(Math.max(now, withdrawal.dueAt())).plus(LIFE));
    }

    /** Lets it expire soon. */
    Future<Entry> end(Entry entry) {
        return write(
                new Entry(entry.key(), entry.withdrawal(), true),
                clock.instant().plus(LIFE_ONCE_ENDED));
    }

    private Future<Entry> write(Entry entry, Instant expires) {
        byte[] value = CODEC.encode(new Item(entry.withdrawal(), entry.ended()));
        return store.overwrite(new StateItem(partition(), entry.key(), 1, value, expires))
                .map(entry);
    }

    Future<Void> forEachMadeAfter(long time, Consumer<Entry> visitor) {
        AtomicReference<String> after = new AtomicReference<>(keyAt(time));
        return Futures.repeat(() -> store.list(partition(), after.get(), PAGE).map(items -> {
            for (StateItem item : items) {
                Item stored = CODEC.decode(item.value());
                visitor.accept(new Entry(item.sort(), stored.withdrawal(), stored.ended()));
                after.set(item.sort());
            }
            return items.size() == PAGE;
        }));
    }

    private String partition() {
        return "withdrawals/" + queueId;
    }
}
