package dev.tiffin.documents.sqlite;

import dev.tiffin.documents.model.DocumentKey;
import dev.tiffin.documents.model.DocumentState;
import dev.tiffin.documents.model.DocumentVersion;
import dev.tiffin.documents.model.PackedWriteHistory;
import dev.tiffin.documents.model.StoredDocument;
import dev.tiffin.documents.store.DocumentStore;
import dev.tiffin.documents.store.NamespaceScan;
import dev.tiffin.platform.input.Page;
import dev.tiffin.platform.store.sqlite.SqlConnection;
import dev.tiffin.platform.store.sqlite.SqliteDatabase;
import io.vertx.core.Future;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One row per customer and namespace, clustered by customer. Writes that wait together share a commit. */
public final class SqliteDocumentStore implements DocumentStore {
    private static final String COLUMNS =
            "format, incarnation, version, schema_version, updated_at, expires_ms, erased, removable_ms, write_id, document, history";
    private static final String VERSION_COLUMNS =
            "format, namespace, incarnation, version, updated_at, expires_ms, document";
    private static final String KEY = " WHERE customer_id = ? AND namespace = ?";
    private static final String SELECT = "SELECT " + COLUMNS + " FROM documents" + KEY;
    private static final String INSERT = "INSERT INTO documents (" + COLUMNS
            + ", customer_id, namespace) VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?) ON CONFLICT DO NOTHING";
    private static final String UPDATE =
            "UPDATE documents SET (" + COLUMNS + ") = (?,?,?,?,?,?,?,?,?,?,?)" + KEY + " AND write_id = ?";

    private final SqliteDatabase sqlite;

    private SqliteDocumentStore(SqliteDatabase sqlite) {
        this.sqlite = sqlite;
    }

    public static Future<DocumentStore> open(SqliteDatabase sqlite) {
        return sqlite.migrate(
                        "documents",
                        """
                CREATE TABLE documents (
                  customer_id TEXT NOT NULL, namespace TEXT NOT NULL, format INTEGER NOT NULL,
                  incarnation INTEGER NOT NULL, version INTEGER NOT NULL, schema_version INTEGER NOT NULL,
                  updated_at TEXT NOT NULL, expires_ms INTEGER, erased INTEGER NOT NULL, removable_ms INTEGER,
                  write_id INTEGER NOT NULL, document BLOB, history BLOB NOT NULL,
                  PRIMARY KEY (customer_id, namespace)) WITHOUT ROWID""",
                        "CREATE INDEX documents_removable ON documents (removable_ms) WHERE removable_ms IS NOT NULL")
                .map(ready -> new SqliteDocumentStore(sqlite));
    }

    @Override
    public Future<List<DocumentVersion>> read(String customerId) {
        return sqlite.read(sql -> sql.query(
                "SELECT " + VERSION_COLUMNS + " FROM documents"
                        + " WHERE customer_id = ? AND (document IS NOT NULL OR format > ?) ORDER BY namespace",
                SqliteDocumentStore::documentVersion,
                customerId,
                StoredDocument.FORMAT.version()));
    }

    @Override
    public Future<List<ItemHeader>> headers(String customerId) {
        return sqlite.read(sql -> sql.query(
                "SELECT format, namespace, incarnation, version, erased FROM documents"
                        + " WHERE customer_id = ? ORDER BY namespace",
                row -> {
                    StoredDocument.FORMAT.refuseNewer(row.getLong(1));
                    return new ItemHeader(row.getString(2), row.getLong(3), row.getLong(4), row.getBoolean(5));
                },
                customerId));
    }

    private static DocumentVersion documentVersion(ResultSet row) throws SQLException {
        StoredDocument.FORMAT.refuseNewer(row.getLong(1));
        Instant updatedAt = Instant.parse(row.getString(5));
        return new DocumentVersion(
                row.getString(2), row.getLong(3), row.getLong(4), updatedAt, time(row, 6), row.getBytes(7));
    }

    @Override
    public Future<StoredDocument> get(String customerId, String namespace) {
        return sqlite.read(sql -> select(sql, customerId, namespace));
    }

    @Override
    public Future<Map<DocumentKey, StoredDocument>> getMany(Set<DocumentKey> documentKeys) {
        return sqlite.read(sql -> {
            Map<DocumentKey, StoredDocument> found = new HashMap<>();
            for (DocumentKey documentKey : documentKeys) {
                found.put(documentKey, select(sql, documentKey.customerId(), documentKey.namespace()));
            }
            return found;
        });
    }

    private static StoredDocument select(SqlConnection sql, String customerId, String namespace) throws SQLException {
        return sql.query(SELECT, row -> storedDocument(row, customerId, namespace), customerId, namespace).stream()
                .findAny()
                .orElseGet(() -> StoredDocument.empty(customerId, namespace));
    }

    private static StoredDocument storedDocument(ResultSet row, String customerId, String namespace)
            throws SQLException {
        StoredDocument.FORMAT.refuseNewer(row.getLong(1));
        PackedWriteHistory history = PackedWriteHistory.unpack(row.getBytes(11));
        DocumentState state = history.toState(
                row.getLong(2), row.getLong(3), row.getInt(4), row.getBytes(10), time(row, 6), row.getBoolean(7));
        return new StoredDocument(customerId, namespace, state, history.writeIds());
    }

    @Override
    public Future<Boolean> put(StoredDocument stored) {
        DocumentState state = stored.state();
        List<@Nullable Object> values = new ArrayList<>(Arrays.asList(
                StoredDocument.FORMAT.version(),
                state.incarnation(),
                state.version(),
                state.schemaVersion(),
                state.changed().at().toString(),
                state.expires() == null ? null : state.expires().toEpochMilli(),
                state.erased(),
                state.removableAt().map(Instant::toEpochMilli).orElse(null),
                stored.writeIds().latestId(),
                state.document(),
                PackedWriteHistory.pack(stored),
                stored.customerId(),
                stored.namespace()));
        OptionalLong expected = stored.writeIds().expectedId();
        expected.ifPresent(values::add);
        return sqlite.write(sql -> sql.update(expected.isPresent() ? UPDATE : INSERT, values.toArray()) == 1);
    }

    @Override
    public Future<Page<ScannedItem>> scan(@Nullable String cursor, int limit) {
        DocumentKey after = DocumentStore.lastKeyOf(cursor).orElse(new DocumentKey("", ""));
        return sqlite.read(sql -> sql.query(
                        "SELECT customer_id, namespace, incarnation, erased FROM documents"
                                + " WHERE (customer_id, namespace) > (?, ?) ORDER BY customer_id, namespace LIMIT ?",
                        row -> new ScannedItem(row.getString(1), row.getString(2), row.getLong(3), row.getBoolean(4)),
                        after.customerId(),
                        after.namespace(),
                        limit))
                .map(items -> DocumentStore.page(
                        items,
                        items.size() < limit ? null : items.get(limit - 1).key()));
    }

    @Override
    public Future<NamespaceScan> scanNamespace(String namespace, @Nullable DocumentKey after, int limit) {
        DocumentKey start = after == null ? new DocumentKey("", "") : after;
        return sqlite.read(sql -> sql.select(
                "SELECT " + VERSION_COLUMNS + ", customer_id, length(document), length(history) FROM documents"
                        + " WHERE (customer_id, namespace) > (?, ?) ORDER BY customer_id, namespace",
                rows -> namespaceScan(rows, namespace, limit),
                start.customerId(),
                start.namespace()));
    }

    private static NamespaceScan namespaceScan(ResultSet rows, String namespace, int limit) throws SQLException {
        List<NamespaceScan.Found> found = new ArrayList<>();
        long bytes = 0;
        for (int read = 1; rows.next(); read++) {
            DocumentKey key = new DocumentKey(rows.getString(8), rows.getString(2));
            long documentBytes = rows.getLong(9);
            if (key.namespace().equals(namespace)
                    && (documentBytes > 0 || StoredDocument.FORMAT.isNewer(rows.getLong(1)))) {
                found.add(new NamespaceScan.Found(key.customerId(), documentVersion(rows)));
            }
            bytes += key.customerId().length() + documentBytes + rows.getLong(10);
            if (read == limit || bytes >= NamespaceScan.MAX_BYTES) {
                return new NamespaceScan(found, key, bytes);
            }
        }
        return new NamespaceScan(found, null, bytes);
    }

    @Override
    public Future<Void> remove(String customerId, String namespace, long incarnation) {
        return sqlite.write(sql -> sql.update(
                        "DELETE FROM documents" + KEY + " AND incarnation <= ? AND NOT erased AND format <= ?",
                        customerId,
                        namespace,
                        incarnation,
                        StoredDocument.FORMAT.version()))
                .mapEmpty();
    }

    private static @Nullable Instant time(ResultSet row, int column) throws SQLException {
        long millis = row.getLong(column);
        return row.wasNull() ? null : Instant.ofEpochMilli(millis);
    }
}
