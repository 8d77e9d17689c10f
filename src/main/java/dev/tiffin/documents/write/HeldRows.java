package dev.tiffin.documents.write;

import dev.tiffin.platform.store.StateItem;
import dev.tiffin.platform.store.StateStore;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.Optional;

/** Import rows that wait for a namespace's guard. Each customer has one partition, for erasures. Safe on any thread. */
public record HeldRows(StateStore state) {
    /** One row of the job, which is named as in a {@link WriteStamp}. */
    public record Key(String customerId, String job, long row) {
        private String sort() {
            return job + "/" + row;
        }
    }

    public Future<Void> put(Key key, byte[] row, Instant expires) {
        return state.overwrite(new StateItem(partition(key.customerId), key.sort(), 1, row, expires));
    }

    /** Empty once the customer is erased. */
    public Future<Optional<byte[]>> get(Key key) {
        return state.get(partition(key.customerId), key.sort()).map(item -> item.map(StateItem::value));
    }

    public Future<Void> remove(Key key) {
        return state.delete(partition(key.customerId), key.sort());
    }

    Future<Void> removeCustomer(String customerId) {
        return state.deleteAll(partition(customerId), "");
    }

    private static String partition(String customerId) {
        return "held-rows/" + customerId;
    }
}
