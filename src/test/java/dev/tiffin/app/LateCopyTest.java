package dev.tiffin.app;

import static dev.tiffin.app.Customers.awaitBody;
import static dev.tiffin.app.Customers.eventually;
import static dev.tiffin.app.Customers.one;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.testing.Deployment;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.TestNode;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LateCopyTest {
    @Test
    void aCopyAddedToALargeStoreIsIncompleteUntilItIsRebuilt() {
        Path data = Scratch.folder("dev");
        Deployment before = Deployment.sqlite()
                .with("store.sqlite.path", data.resolve("tiffin.db").toString());
        String namespace;
        try (TestNode node = before.start()) {
            namespace = Customers.namespace(node.http());
            for (int round = 0; round < 21; round++) {
                IntStream.range(50 * round, 50 * round + 50)
                        .mapToObj(id -> node.http().sendAsync("PUT", one("" + id, namespace), "1".getBytes(UTF_8)))
                        .toList()
                        .forEach(write -> write.join().expect(200));
            }
        }

        // Another prefix stands for a feed whose changes have aged out.
        Deployment after = before.with("kafka.prefix", Scratch.unique("t"))
                .with("fallback.type", "directory")
                .with("fallback.directory.path", data.resolve("fallback").toString());
        try (TestNode node = after.start();
                TestNode copy = after.startFallback()) {
            eventually(() -> assertThat(Customers.health(node.http())
                            .at("/checks/fallback/detail")
                            .asText())
                    .contains("tiffin fallback rebuild"));
            copy.http().get(one("1049", namespace)).expect(503);

            java.io.StringWriter output = new java.io.StringWriter();
            assertThat(Main.commandLine()
                            .setOut(new java.io.PrintWriter(output, true))
                            .execute("fallback", "rebuild", "--data", data.toString()))
                    .isZero();

            assertThat(output.toString()).contains("1050 items scanned, 1050 customers rewritten");
            awaitBody(copy.http(), one("1049", namespace), "1");
            eventually(
                    () -> assertThat(Customers.health(node.http()).get("status").asText())
                            .isEqualTo("ready"));
        }
    }
}
