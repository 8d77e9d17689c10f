package dev.tiffin.documents.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.platform.store.StateItem;
import dev.tiffin.testing.CustomerCalls;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestNode;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A fleet with a node of the first release, which knows of no history and takes no lease for an import's writes. */
class OlderNodeHistoryIT {
    private static RawTables tables;
    private static TestNode node;

    @BeforeAll
    static void start() {
        TestDeployment fleet = TestDeployment.sqlite();
        tables = new RawTables(fleet);
        byte[] announcement = """
                {"id":"old","roles":["api"],"version":"0.1.0","status":"ready","started_at":"2026-01-31T09:30:00Z"}""".getBytes(UTF_8);
        tables.state()
                .overwrite(new StateItem("nodes", "old", 1, announcement, null))
                .await();
        node = fleet.start();
    }

    @AfterAll
    static void stop() {
        node.close();
        tables.close();
    }

    @ParameterizedTest
    @CsvSource({"history, \"1h\"", "max_cleared, 0.2"})
    void theNewSettingsAreRefused(String field, String value) {
        String body = "{\"owner\": \"test\", \"schema\": {}, \"%s\": %s}".formatted(field, value);

        assertThat(node.http().put("/v1/namespaces/refused", body).expect(409).detail())
                .startsWith(field)
                .contains("older release");
    }

    @Test
    void anErasureLeavesATombstoneInEveryNamespace() {
        String unused = CustomerCalls.namespace(node.http());

        node.http().delete("/v1/customers/erased-customer").expect(200);

        assertThat(tables.rowsWith("documents", "erased-customer")).anyMatch(row -> row.contains(unused));
    }
}
