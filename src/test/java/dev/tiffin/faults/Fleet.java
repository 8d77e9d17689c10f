package dev.tiffin.faults;

import dev.tiffin.testing.Deployment;
import dev.tiffin.testing.Http;
import dev.tiffin.testing.Npm;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.StoreProxy;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Three nodes, three brokers, three bridge workers, and dynalite behind a proxy. Closing it kills them. */
final class Fleet implements AutoCloseable {
    static final String JAR = "target/tiffin.jar";
    static final int NODES = 3;

    final List<Child> nodes = new ArrayList<>();
    final List<Child> workers = new ArrayList<>();
    final List<Http> apis = new ArrayList<>();
    final Brokers brokers;
    final StoreProxy store = new StoreProxy();
    final Deployment deployment;

    Fleet(Path folder, List<Plant> plants) throws Exception {
        Iterator<Integer> ports = ports();
        Path logs = folder.resolve("logs");
        String history = folder.resolve(Run.HISTORY).toString();
        brokers = Brokers.format(folder, ports);
        deployment = new Deployment(Map.of(
                "kafka.clusters.main.bootstrap",
                brokers.bootstrap(),
                "store.type",
                "dynamodb",
                "store.dynamodb.endpoint",
                store.endpoint(),
                "store.dynamodb.region",
                "eu-west-1",
                "store.dynamodb.table_prefix",
                Scratch.unique("t") + "-",
                "store.dynamodb.create_tables",
                "true",
                "fallback.type",
                "directory",
                "fallback.directory.path",
                folder.resolve("data/fallback").toString()));
        List<String> classPath = new ArrayList<>(List.of(JAR, "target/test-classes"));
        for (Plant plant : plants) {
            classPath.add(
                    0,
                    plant.compile(folder.resolve("data").resolve(plant.name())).toString());
        }
        String handlers = InNodeWorker.jar(folder.resolve("data/handlers.jar")).toString();
        for (int i = 0; i < NODES; i++) {
            String port = ports.next().toString();
            List<String> main =
                    new ArrayList<>(List.of("-D" + InNodeWorker.HISTORY + "=" + history, "dev.tiffin.app.Main"));
            main.addAll(deployment.arguments("--port", port, "--handlers", handlers));
            nodes.add(new Child(
                    "node" + i,
                    logs,
                    Map.of(),
                    Child.java(String.join(File.pathSeparator, classPath), main),
                    "Tiffin is ready"));
            apis.add(new Http("http://127.0.0.1:" + port));
        }
        for (int i = 0; i < NODES; i++) {
            List<String> command = new ArrayList<>(List.of("node", "src/test/faults/worker.js", history));
            for (int turn = 0; turn < NODES; turn++) {
                command.add(apis.get((i + turn) % NODES).url());
            }
            workers.add(new Child(
                    "worker" + i, logs, Map.of("NODE_PATH", Npm.modules().toString()), command, "attached"));
        }
    }

    /** They lie below those of outgoing connections, one of which could take a port while its process is down. */
    private static Iterator<Integer> ports() {
        return IntStream.range(ThreadLocalRandom.current().nextInt(20_000, 30_000), 32_768)
                .filter(port -> {
                    try (ServerSocket free = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                        return true;
                    } catch (IOException taken) {
                        return false;
                    }
                })
                .iterator();
    }

    static void start(List<Child> children) {
        children.forEach(Child::start);
        children.forEach(Child::awaitReady);
    }

    Stream<Child> children() {
        return Stream.of(workers, nodes, brokers.children()).flatMap(List::stream);
    }

    @Override
    public void close() {
        children().forEach(Child::kill);
        store.close();
    }
}
