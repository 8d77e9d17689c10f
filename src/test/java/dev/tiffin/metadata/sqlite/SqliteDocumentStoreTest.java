package dev.tiffin.metadata.sqlite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tiffin.backend.Sqlite;
import dev.tiffin.metadata.DocumentStore;
import dev.tiffin.metadata.DocumentStoreContract;
import dev.tiffin.metadata.core.Revision;
import dev.tiffin.metadata.core.Samples;
import dev.tiffin.metadata.core.Slot;
import dev.tiffin.testing.Scratch;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class SqliteDocumentStoreTest extends DocumentStoreContract {
    private static final Vertx VERTX = Vertx.vertx();
    private static final Sqlite SQLITE =
            Sqlite.open(VERTX, Scratch.folder("documents").resolve("tiffin.db"));

    /** Its clock is ahead by a little more than an item outlives a document with a short ttl. */
    private final DocumentStore store = SqliteDocumentStore.open(
                    SQLITE, Clock.offset(Clock.systemUTC(), Duration.ofHours(25)))
            .await();

    @AfterAll
    static void close() {
        SQLITE.close();
        VERTX.close().await();
    }

    @Override
    protected DocumentStore store() {
        return store;
    }

    @Override
    protected void raiseFormat(String customerId, String namespace) {
        SQLITE.write(sql -> sql.update(
                        "UPDATE documents SET format = 2 WHERE customer_id = ? AND namespace = ?",
                        customerId,
                        namespace))
                .await();
    }

    @Test
    void aSchemaThatANewerReleaseMadeIsRefusedAndKept() {
        String[] steps = {"CREATE TABLE later (a)", "INSERT INTO later VALUES (7)"};
        SQLITE.migrate("later", steps).await();

        assertThatThrownBy(() -> SQLITE.migrate("later", steps[0]).await()).hasMessageContaining("newer release");

        SQLITE.migrate("later", steps).await();
        assertThat(SQLITE.read(sql -> sql.query("SELECT a FROM later", row -> row.getInt(1)))
                        .await())
                .containsExactly(7);
    }

    @Test
    void laterWritesSweepAwayWhatExpiredADayAgo() {
        write(id, "brief", Samples.namespace(1, Duration.ofSeconds(1)), Samples.put("1"));
        Slot kept = write(id, "kept", Samples.namespace(1, Duration.ofHours(2)), Samples.put("1"));

        Future.all(Stream.generate(() -> store.put(kept))
                        .limit(SqliteDocumentStore.WRITES_PER_SWEEP)
                        .toList())
                .await();

        assertThat(store.read(id).await()).extracting(Revision::namespace).containsExactly("kept");
    }
}
