package dev.tiffin.imports.steps;

import dev.tiffin.imports.jobs.ImportTestClient;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.platform.store.dynamo.DynamoDatabase;
import dev.tiffin.platform.store.dynamo.DynamoStateStore;
import dev.tiffin.testing.Dynalite;
import dev.tiffin.testing.StoreProxy;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestNode;
import java.time.Clock;
import java.util.Map;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Two nodes on dynalite, behind a proxy that can count and fail their calls. */
final class ImportFleet implements BeforeAllCallback, AfterEachCallback, AfterAllCallback {
    StoreProxy proxy;
    TestNode first;
    TestNode second;
    StateStore state;
    private DynamoDatabase dynamo;

    @Override
    public void beforeAll(ExtensionContext context) {
        proxy = new StoreProxy();
        TestDeployment deployment = proxy.inFrontOf(TestDeployment.dynamo());
        first = deployment.start();
        second = deployment.start();
        dynamo = Dynalite.open(
                first.vertx(),
                Map.of("store.dynamodb.table_prefix", deployment.settings().get("store.dynamodb.table_prefix")));
        state = DynamoStateStore.open(dynamo, Clock.systemUTC()).await();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        proxy.heal();
        first.http()
                .put("/v1/settings/imports", "{\"rows_per_second\":null,\"paused\":false}")
                .expect(200);
    }

    @Override
    public void afterAll(ExtensionContext context) {
        dynamo.close();
        second.close();
        first.close();
        proxy.close();
    }

    /** A new namespace, on the first node. */
    ImportTestClient client() {
        return ImportTestClient.of(first.http());
    }

    ImportTestClient onSecond(ImportTestClient client) {
        return new ImportTestClient(second.http(), client.namespace());
    }

    /** The query that dates an export to this day of January 2026. */
    static String day(int day) {
        return "&as_of=2026-01-%02dT00:00:00Z".formatted(day);
    }

    static String snapshot(int day) {
        return "&mode=snapshot" + day(day);
    }
}
