package dev.tiffin.documents.history;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tiffin.platform.store.StateStore;
import dev.tiffin.platform.store.dynamo.DynamoDatabase;
import dev.tiffin.platform.store.dynamo.DynamoStateStore;
import dev.tiffin.platform.store.sqlite.SqliteDatabase;
import dev.tiffin.platform.store.sqlite.SqliteStateStore;
import dev.tiffin.testing.Dynalite;
import dev.tiffin.testing.TestDeployment;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.ScanRequest;
import software.amazon.awssdk.services.dynamodb.model.ScanResponse;

/** A deployment's tables as they are stored, with the rows that no read would show. */
final class RawTables implements AutoCloseable {
    private final Vertx vertx = Vertx.vertx();
    private final Map<String, String> settings;
    private final SqliteDatabase sqlite;
    private final DynamoDatabase dynamo;

    RawTables(TestDeployment deployment) {
        settings = deployment.settings();
        String file = settings.get("store.sqlite.path");
        sqlite = file == null ? null : SqliteDatabase.open(vertx, Path.of(file));
        dynamo = file == null ? Dynalite.open(vertx, settings) : null;
    }

    StateStore state() {
        return (sqlite == null
                        ? DynamoStateStore.open(dynamo, Clock.systemUTC())
                        : SqliteStateStore.open(sqlite, Clock.systemUTC()))
                .await();
    }

    /** The rows of both tables that have this text in any column. */
    List<String> rowsWith(String text) {
        return Stream.of("documents", "state")
                .flatMap(table -> rowsWith(table, text).stream())
                .toList();
    }

    List<String> rowsWith(String table, String text) {
        List<String> rows = sqlite == null
                ? scan(table)
                : sqlite.read(sql -> sql.query("SELECT * FROM " + table, RawTables::text))
                        .await();
        return rows.stream().filter(row -> row.contains(text)).toList();
    }

    private List<String> scan(String table) {
        List<String> rows = new ArrayList<>();
        ScanRequest.Builder scan = ScanRequest.builder()
                .tableName(settings.get("store.dynamodb.table_prefix") + table)
                .consistentRead(true);
        ScanResponse page;
        do {
            page = dynamo.read(DynamoDatabase.Workload.STATE, client -> client.scan(scan.build()))
                    .await();
            page.items().forEach(item -> rows.add(text(item)));
            scan.exclusiveStartKey(page.lastEvaluatedKey());
        } while (!page.lastEvaluatedKey().isEmpty());
        return rows;
    }

    private static String text(Map<String, AttributeValue> item) {
        return item.values().stream()
                .map(value -> value.b() == null ? value.toString() : value.b().asString(ISO_8859_1))
                .collect(Collectors.joining(" "));
    }

    private static String text(ResultSet row) throws SQLException {
        StringBuilder text = new StringBuilder();
        for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
            Object value = row.getObject(column);
            text.append(value instanceof byte[] bytes ? new String(bytes, ISO_8859_1) : value)
                    .append(' ');
        }
        return text.toString();
    }

    @Override
    public void close() {
        if (sqlite == null) {
            dynamo.close();
        } else {
            sqlite.close();
        }
        vertx.close().await();
    }
}
