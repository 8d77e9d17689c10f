package dev.tiffin.platform.store.sqlite;

import dev.tiffin.platform.json.Problems;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;

/** One SQLite connection with its prepared statements. It belongs to one thread. */
public final class SqlConnection implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SqlConnection.class);

    @FunctionalInterface
    public interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private final Connection connection;
    private final Map<String, PreparedStatement> prepared = new HashMap<>();

    private SqlConnection(Connection connection) {
        this.connection = connection;
    }

    static SqlConnection open(Path file) throws SQLException {
        SQLiteConfig config = new SQLiteConfig();
        config.setJournalMode(SQLiteConfig.JournalMode.WAL);
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        // Otherwise an erased or expired document stays in the file until its page is used again.
        config.setPragma(SQLiteConfig.Pragma.SECURE_DELETE, "true");
        config.setBusyTimeout(3000);
        config.setGetGeneratedKeys(false);
        SQLiteConnection connection = (SQLiteConnection) config.createConnection("jdbc:sqlite:" + file.toUri());
        // Transactions are explicit. Otherwise the driver tries a BEGIN after every statement.
        connection.getConnectionConfig().setAutoCommit(false);
        return new SqlConnection(connection);
    }

    /** Returns the number of rows changed. */
    public int update(String statement, @Nullable Object... arguments) throws SQLException {
        return bind(statement, arguments).executeUpdate();
    }

    public <T> List<T> query(String statement, RowReader<T> reader, @Nullable Object... arguments) throws SQLException {
        return select(
                statement,
                rows -> {
                    List<T> found = new ArrayList<>();
                    while (rows.next()) {
                        found.add(reader.read(rows));
                    }
                    return found;
                },
                arguments);
    }

    /** For a reader that moves through the rows itself, and so can stop early. */
    public <T> T select(String statement, RowReader<T> reader, @Nullable Object... arguments) throws SQLException {
        try (ResultSet rows = bind(statement, arguments).executeQuery()) {
            return reader.read(rows);
        }
    }

    private PreparedStatement bind(String statement, @Nullable Object[] arguments) throws SQLException {
        PreparedStatement ready = prepared.get(statement);
        if (ready == null) {
            ready = connection.prepareStatement(statement);
            prepared.put(statement, ready);
        }
        for (int i = 0; i < arguments.length; i++) {
            ready.setObject(i + 1, arguments[i]);
        }
        return ready;
    }

    /** Rolls back after a failure, and drops the statements, since the driver finalises one that has failed. */
    void reset() {
        try {
            for (PreparedStatement statement : prepared.values()) {
                statement.close();
            }
            prepared.clear();
            update("ROLLBACK");
        } catch (SQLException e) {
            LOG.debug("SQLite had already rolled back", e);
        } finally {
            prepared.clear();
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            LOG.warn("Could not close the SQLite store: {}", Problems.describe(e));
        }
    }
}
