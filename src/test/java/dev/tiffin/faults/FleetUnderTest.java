package dev.tiffin.faults;

import dev.tiffin.testing.NpmPackages;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.StoreProxy;
import dev.tiffin.testing.TcpProxy;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestHttpClient;
import dev.tiffin.testing.TestPorts;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Three nodes, a fallback node, three brokers, bridge workers and dynalite. Each node reaches Kafka, the store and the
 * other nodes through proxies. Closing the fleet kills them all.
 */
final class FleetUnderTest implements AutoCloseable {
    static final int NODES = 3;

    /** The last has only the api role, and the others have both. */
    static final int API_NODE = NODES - 1;

    private static final String READY = "Tiffin is ready";

    final List<FleetProcess> nodes = new ArrayList<>();
    final List<FleetProcess> workers = new ArrayList<>();
    final List<TestHttpClient> apis = new ArrayList<>();
    final List<TcpProxy> kafkaLinks =
            Stream.generate(TcpProxy::new).limit(NODES).toList();
    final List<StoreProxy> storeLinks =
            Stream.generate(StoreProxy::new).limit(NODES).toList();
    final TcpProxy nodeLinks = new TcpProxy();

    /** The workers of a {@link MiddleNodeFault}: one stays with the api node, and the other runs only during that. */
    final FleetProcess holdingWorker;

    final FleetProcess spareWorker;
    /** It starts on the api node, which never owns its queue. */
    final FleetProcess cappedWorker;

    final BrokerProcesses brokers;
    final FleetProcess fallback;
    final TestHttpClient fallbackApi;

    FleetUnderTest(Path folder, BuildUnderTest product) throws Exception {
        Path logs = folder.resolve("logs");
        String history = folder.resolve(FaultRun.HISTORY).toString();
        brokers = BrokerProcesses.format(folder, kafkaLinks);
        TestDeployment deployment = new TestDeployment(Map.of(
                "store.type",
                "dynamodb",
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
        String classPath = product.classPath(folder.resolve("data"));
        String handlers =
                RecordingHandlers.jar(folder.resolve("data/handlers.jar")).toString();
        for (int i = 0; i < NODES; i++) {
            String name = "node" + i;
            int port = TestPorts.reserve();
            List<String> main = new ArrayList<>(List.of(
                    "-D" + RecordingHandlers.HISTORY + "=" + history,
                    "-D" + RecordingHandlers.NODE + "=" + name,
                    product.mainClass()));
            main.addAll(storeLinks
                    .get(i)
                    .inFrontOf(deployment)
                    .with("kafka.clusters.main.bootstrap", kafkaLinks.get(i).addresses())
                    .with("links.address", nodeLinks.forward(TestPorts.reserve(), port))
                    .arguments("--port", Integer.toString(port)));
            main.addAll(i == API_NODE ? List.of("--roles", "api") : List.of("--handlers", handlers));
            nodes.add(new FleetProcess(name, logs, Map.of(), FleetProcess.java(classPath, main), READY));
            apis.add(new TestHttpClient("http://127.0.0.1:" + port));
        }
        String fallbackPort = Integer.toString(TestPorts.reserve());
        List<String> fallbackMain = new ArrayList<>(List.of(product.mainClass()));
        fallbackMain.addAll(deployment.fallbackOnly().arguments("--roles", "fallback", "--port", fallbackPort));
        fallback = new FleetProcess("fallback", logs, Map.of(), FleetProcess.java(classPath, fallbackMain), READY);
        fallbackApi = new TestHttpClient("http://127.0.0.1:" + fallbackPort);
        for (int i = 0; i < NODES; i++) {
            List<TestHttpClient> inTurn = new ArrayList<>(apis);
            Collections.rotate(inTurn, -i);
            workers.add(worker("worker" + i, folder, SubmittingClient.REMOTE, SubmittingClient.remoteName(i), inTurn));
        }
        holdingWorker = worker("holder", folder, MiddleNodeFault.QUEUE, "work", List.of(apis.get(API_NODE)));
        spareWorker = worker("spare", folder, MiddleNodeFault.QUEUE, "work", List.of(apis.get(0)));
        cappedWorker = worker(
                "capped",
                folder,
                CappedClient.QUEUE,
                CappedClient.CAPPED_NAME,
                List.of(apis.get(API_NODE), apis.get(0), apis.get(1)));
    }

    private static FleetProcess worker(
            String name, Path folder, String queue, String task, List<TestHttpClient> nodes) {
        List<String> command = new ArrayList<>(List.of(
                "node",
                "src/test/faults/worker.js",
                folder.resolve(FaultRun.HISTORY).toString(),
                queue,
                task));
        nodes.forEach(node -> command.add(node.url()));
        return new FleetProcess(
                name,
                folder.resolve("logs"),
                Map.of("NODE_PATH", NpmPackages.modules().toString()),
                command,
                "attached");
    }

    static void start(List<FleetProcess> processes) {
        processes.forEach(FleetProcess::start);
        processes.forEach(FleetProcess::awaitReady);
    }

    Stream<FleetProcess> processes() {
        return Stream.of(workers, nodes, List.of(holdingWorker, cappedWorker, fallback), brokers.processes())
                .flatMap(List::stream);
    }

    @Override
    public void close() {
        processes().forEach(FleetProcess::kill);
        spareWorker.kill();
        nodeLinks.close();
        storeLinks.forEach(StoreProxy::close);
        kafkaLinks.forEach(TcpProxy::close);
    }
}
