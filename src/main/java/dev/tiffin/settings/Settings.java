package dev.tiffin.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tiffin.health.Condition;
import dev.tiffin.health.Probe;
import dev.tiffin.state.StateStore;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps a node's catalogs current. Each change also rewrites its catalog's stamp, so that one small read tells a node
 * whether anything is new. While the store is down the last snapshots stand.
 */
public final class Settings implements AutoCloseable {
    static final String STAMPS = "settings";

    private static final int POLL_MS = 500;
    /** Catches a change whose writer died before it stamped. */
    private static final int POLLS_PER_RELOAD = 120;

    private static final int MAX_CATALOGS = 100;

    private final Vertx vertx;
    private final StateStore store;
    private final Probe probe = new Probe("The store");
    private final Map<String, Catalog<?>> catalogs = new ConcurrentHashMap<>();
    private volatile boolean closed;

    public Settings(Vertx vertx, StateStore store) {
        this.vertx = vertx;
        this.store = store;
        vertx.setTimer(POLL_MS, id -> poll(1));
    }

    /** Loads the catalog of this kind, whose entries are stored as the JSON of {@code type}, and follows it. */
    public <T> Future<Catalog<T>> catalog(String kind, Class<T> type) {
        Catalog<T> catalog = new Catalog<>(vertx, store, kind, type);
        return catalog.reload().map(loaded -> {
            catalogs.put(kind, catalog);
            return catalog;
        });
    }

    /** Whether the store answered the last poll. */
    public Condition storeCondition() {
        return probe.condition();
    }

    private void poll(long count) {
        if (closed) {
            return;
        }
        store.list(STAMPS, null, MAX_CATALOGS)
                .compose(items -> {
                    Map<String, String> stamps = new HashMap<>();
                    items.forEach(item -> stamps.put(item.sort(), new String(item.value(), UTF_8)));
                    List<Future<Void>> reloads = new ArrayList<>();
                    catalogs.forEach((kind, catalog) ->
                            reloads.add(catalog.follow(stamps.getOrDefault(kind, ""), count % POLLS_PER_RELOAD == 0)));
                    return Future.join(reloads);
                })
                .onComplete(result -> {
                    if (closed) {
                        return;
                    }
                    if (result.succeeded()) {
                        probe.succeeded();
                    } else {
                        probe.failed(Problems.describe(result.cause()));
                    }
                    vertx.setTimer(POLL_MS, id -> poll(count + 1));
                });
    }

    @Override
    public void close() {
        closed = true;
    }
}
