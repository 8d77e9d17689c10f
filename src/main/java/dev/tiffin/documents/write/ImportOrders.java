package dev.tiffin.documents.write;

import dev.tiffin.documents.model.ImportOrder;
import dev.tiffin.documents.model.Namespace;
import dev.tiffin.platform.json.StoredCodec;
import dev.tiffin.platform.json.StoredFormat;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.platform.store.StateTable;
import io.vertx.core.Future;
import java.util.function.UnaryOperator;

/** Each namespace's {@link ImportOrder}. Safe on any thread. */
public final class ImportOrders {
    private static final StoredCodec<ImportOrder> CODEC =
            new StoredFormat("the order of a namespace's imports", 1).json(ImportOrder.class);

    private final StateStore state;

    public ImportOrders(StateStore state) {
        this.state = state;
    }

    public Future<ImportOrder> get(Namespace namespace) {
        return table(namespace).get(StateTable.ONLY_KEY).map(order -> order.orElse(ImportOrder.NONE));
    }

    public Future<ImportOrder> update(Namespace namespace, UnaryOperator<ImportOrder> change) {
        return table(namespace).update(StateTable.ONLY_KEY, null, ImportOrder.NONE, change);
    }

    private StateTable<ImportOrder> table(Namespace namespace) {
        return new StateTable<>(state, "imports.order/" + namespace.name() + "/" + namespace.incarnation(), CODEC);
    }
}
