package perf;

import dev.tiffin.app.cli.Caller;
import dev.tiffin.client.TiffinClient;
import dev.tiffin.embedded.EmbeddedBroker;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.file.PathUtils;

/** A benchmark's folder, broker and processes, all on loopback. The broker runs in this JVM. Closing removes them all. */
final class Rig implements AutoCloseable {
    final Path folder;
    final Vertx vertx = Vertx.vertx();

    private final EmbeddedBroker broker;
    private final Deque<Child> children = new ArrayDeque<>();

    Rig(String name) throws IOException {
        folder = Files.createTempDirectory(Path.of("target"), "perf-" + name + "-")
                .toAbsolutePath();
        broker = new EmbeddedBroker(folder.resolve("kafka"), 0, Map.of());
        broker.start();
    }

    String bootstrap() {
        return broker.bootstrap();
    }

    Child start(List<String> command) throws IOException {
        return start(command, Map.of());
    }

    private Child start(List<String> command, Map<String, String> environment) throws IOException {
        children.push(new Child(command, environment));
        return children.peek();
    }

    /** {@code tiffin serve} with a store and topics of its own, and handlers for so many queues. All else is default. */
    Served serve(List<String> prefix, int queues) throws Exception {
        String name = "node" + children.size();
        List<String> command = new ArrayList<>(prefix);
        command.addAll(List.of("./tiffin", "serve", "--port", "0", "--handlers", "target/perf.jar"));
        Map.of(
                        "kafka.clusters.main.bootstrap",
                        bootstrap(),
                        "kafka.prefix",
                        name,
                        "store.type",
                        "sqlite",
                        "store.sqlite.path",
                        folder.resolve(name + ".db"))
                .forEach((key, value) -> command.addAll(List.of("--set", key + "=" + value)));
        Child node = start(command, Map.of(CountingHandlers.QUEUES, Integer.toString(queues)));
        String url = node.awaitLine("Tiffin is ready at (\\S+)").group(1);
        return new Served(
                node,
                url,
                new Caller(url, null),
                TiffinClient.builder(vertx, url).deadline(Duration.ofMinutes(1)).build());
    }

    /** One of the JDK's programs. */
    static String jdk(String tool) {
        return Path.of(System.getProperty("java.home"), "bin", tool).toString();
    }

    /** A file from perf/resources. */
    static Path resource(String name) {
        return Path.of("perf", "resources", name);
    }

    @Override
    public void close() throws IOException {
        vertx.close().await();
        children.forEach(Child::close);
        broker.close();
        PathUtils.deleteDirectory(folder);
    }
}
