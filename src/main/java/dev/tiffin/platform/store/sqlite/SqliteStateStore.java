package dev.tiffin.platform.store.sqlite;

import static java.util.Objects.requireNonNullElse;

import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.store.StateItem;
import dev.tiffin.platform.store.StateStore;
import io.vertx.core.Future;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** All items in one table. */
public final class SqliteStateStore implements StateStore {
    private static final String SELECT =
            "SELECT part, sort, version, value, expires FROM state WHERE part = ? AND (expires IS NULL OR expires > ?)";
    private static final int SWEEP_EVERY_WRITES = 256;
    private static final int DELETES_AT_ONCE = 1000;

    private final SqliteDatabase sqlite;
    private final Clock clock;
    /** Owned by the store's writing thread. */
    private int writes;

    private SqliteStateStore(SqliteDatabase sqlite, Clock clock) {
        this.sqlite = sqlite;
        this.clock = clock;
    }

    public static Future<StateStore> open(SqliteDatabase sqlite, Clock clock) {
        return sqlite.migrate(
                        "state",
                        "CREATE TABLE state (part TEXT NOT NULL, sort TEXT NOT NULL, version INTEGER NOT NULL,"
                                + " value BLOB NOT NULL, expires INTEGER, PRIMARY KEY (part, sort))",
                        "CREATE INDEX state_expiry ON state (expires) WHERE expires IS NOT NULL")
                .map(new SqliteStateStore(sqlite, clock));
    }

    @Override
    public Future<Optional<StateItem>> get(String partition, String sort) {
        return sqlite.read(sql -> find(sql, partition, sort));
    }

    @Override
    public Future<List<StateItem>> list(String partition, @Nullable String after, int limit) {
        return sqlite.read(sql -> sql.query(
                SELECT + " AND sort > ? ORDER BY sort LIMIT ?",
                SqliteStateStore::item,
                partition,
                clock.millis(),
                requireNonNullElse(after, ""),
                limit));
    }

    @Override
    public Future<Boolean> put(StateItem item) {
        return sqlite.write(sql -> {
            long stored = find(sql, item.partition(), item.sort())
                    .map(StateItem::version)
                    .orElse(0L);
            return stored == item.version() - 1 && replace(sql, item);
        });
    }

    @Override
    public Future<Void> overwrite(StateItem item) {
        return sqlite.write(sql -> replace(sql, item)).mapEmpty();
    }

    @Override
    public Future<Void> delete(String partition, String sort) {
        return sqlite.write(sql -> sql.update("DELETE FROM state WHERE part = ? AND sort = ?", partition, sort))
                .mapEmpty();
    }

    @Override
    public Future<Void> deleteAll(String partition, String prefix) {
        return Futures.repeat(() -> sqlite.write(sql -> sql.update(
                        "DELETE FROM state WHERE rowid IN (SELECT rowid FROM state WHERE part = ? AND sort >= ?"
                                + " AND sort < ? LIMIT ?)",
                        partition,
                        prefix,
                        prefix + Character.toString(Character.MAX_CODE_POINT),
                        DELETES_AT_ONCE)
                == DELETES_AT_ONCE));
    }

    private Optional<StateItem> find(SqlConnection sql, String partition, String sort) throws SQLException {
        return sql.query(SELECT + " AND sort = ?", SqliteStateStore::item, partition, clock.millis(), sort).stream()
                .findFirst();
    }

    private boolean replace(SqlConnection sql, StateItem item) throws SQLException {
        // Writes pay for the removal of expired items, at twice the rate at which they can add them.
        if (++writes % SWEEP_EVERY_WRITES == 0) {
            sql.update(
                    "DELETE FROM state WHERE rowid IN (SELECT rowid FROM state WHERE expires <= ? LIMIT ?)",
                    clock.millis(),
                    2 * SWEEP_EVERY_WRITES);
        }
        Long expires = item.expires() == null ? null : item.expires().toEpochMilli();
        return sql.update(
                        "REPLACE INTO state VALUES (?, ?, ?, ?, ?)",
                        item.partition(),
                        item.sort(),
                        item.version(),
                        item.value(),
                        expires)
                > 0;
    }

    private static StateItem item(ResultSet row) throws SQLException {
        Instant expires = row.getObject(5) == null ? null : Instant.ofEpochMilli(row.getLong(5));
        return new StateItem(
                row.getString(1),
                row.getString(2),
                row.getLong(3),
                requireNonNullElse(row.getBytes(4), new byte[0]),
                expires);
    }
}
