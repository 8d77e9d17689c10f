package dev.tiffin.faults;

import static dev.tiffin.faults.HistoryRecorder.now;
import static org.awaitility.Awaitility.await;

import dev.tiffin.faults.HistoryEvent.Sampled;
import dev.tiffin.testing.HeapHistogram;
import dev.tiffin.testing.TestHttpClient;
import dev.tiffin.testing.ThreadDump;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;

/**
 * Starts a fleet, loads it, injects faults and checks its history. With {@code sampleEvery} it is a soak.
 *
 * @param calm the time under load before the first fault, in which nothing excuses a repeated task
 * @param exportDays the most jobs that each {@link DailyExportClient} sends after it has loaded its namespace
 */
record FaultRun(
        long seed,
        List<PlannedFault> plan,
        Duration calm,
        Duration pace,
        int exportDays,
        BuildUnderTest product,
        Optional<Duration> sampleEvery) {
    static final String HISTORY = "history.ndjson";
    static final Duration PACE = Duration.ofSeconds(2);
    /** For recovery, and for any one call to get through. */
    static final Duration PATIENCE = Duration.ofMinutes(2);

    /** The history, the logs and the brokers' data stay in the folder. */
    RunSummary in(Path folder) throws Exception {
        try (HistoryRecorder recorder = new HistoryRecorder(folder.resolve(HISTORY));
                FleetUnderTest fleet = new FleetUnderTest(folder, product);
                ClientThreads load = new ClientThreads(recorder);
                ClientThreads exports = new ClientThreads(recorder)) {
            Random seeds = new Random(seed);
            Supplier<FailoverClient> clients = () -> new FailoverClient(fleet, recorder, seeds.nextLong());
            FailoverClient operator = clients.get();
            startNodes(fleet, operator);
            List<DailyExportClient> exporters = DailyExportClient.startAll(clients, exports, exportDays);
            startWorkers(fleet, operator);
            exporters.forEach(DailyExportClient::awaitFirstDayAtRest);
            ImportClient importClient = new ImportClient(clients.get());
            startClients(load, clients, importClient);
            exporters.forEach(DailyExportClient::resume);
            sampleEvery.ifPresent(period -> load.repeat(() -> sample(fleet, recorder), period.toMillis()));
            try {
                Thread.sleep(calm.toMillis());
                new FaultInjector(fleet, clients.get(), folder).inject(plan, pace);
                // Their last jobs end while the fleet recovers.
                exports.stop();
                load.finish();
                FinalAudit audit = new FinalAudit(fleet, clients.get());
                audit.awaitRecovery(recorder.history());
                exports.finish();
                audit.recordTasks(recorder.history());
                audit.recordDocuments(exporters);
                importClient.audit();
            } catch (ExecutionException | RuntimeException | AssertionError e) {
                recorder.trouble("the run was cut short: " + e);
            }
        }
        return RunSummary.of(RunHistory.read(folder.resolve(HISTORY)));
    }

    private static void startNodes(FleetUnderTest fleet, FailoverClient client) throws InterruptedException {
        FleetUnderTest.start(fleet.brokers.processes());
        fleet.nodes.forEach(FleetProcess::start);
        for (FleetProcess node : fleet.nodes) {
            // On a busy machine a first call to the store can time out, and a new fleet has no copy to start from.
            await().atMost(PATIENCE).untilAsserted(() -> {
                if (!node.program().isAlive()) {
                    node.start();
                }
                node.awaitReady();
            });
        }
        fleet.fallback.start();
        // The daily exports need its on_change queue too.
        WritingClient.prepare(client);
    }

    private static void startWorkers(FleetUnderTest fleet, FailoverClient client) throws InterruptedException {
        SubmittingClient.prepare(client);
        ImportClient.prepare(client);
        HotCounterFault.prepare(client);
        LongTasks.prepare(client);
        FailingKeysFault.prepare(client);
        LeaderlessPartitionFault.prepare(client);
        MiddleNodeFault.prepare(client);
        CappedClient.prepare(client);
        RecordingHandlers.prepare(client);
        fleet.holdingWorker.start();
        fleet.cappedWorker.start();
        FleetUnderTest.start(fleet.workers);
        fleet.holdingWorker.awaitReady();
        fleet.cappedWorker.awaitReady();
        fleet.fallback.awaitReady();
    }

    private static void startClients(ClientThreads load, Supplier<FailoverClient> clients, ImportClient importClient) {
        for (int i = 0; i < FleetUnderTest.NODES; i++) {
            load.repeat(new SubmittingClient(clients.get(), SubmittingClient.REMOTE, i), 500);
            load.repeat(new SubmittingClient(clients.get(), SubmittingClient.LOCAL, i), 1000);
            load.repeat(new WritingClient(clients.get()), 600);
            load.repeat(new WritingClient(clients.get()), 600);
            load.repeat(new ReadingClient(clients.get(), i), 60);
            load.repeat(new NoRetryClient(clients.get()), 1500);
        }
        load.repeat(new CappedClient(clients.get()), 2000);
        load.repeat(new ChainingClient(clients.get()), 1000);
        load.repeat(new BatchingClient(clients.get()), 3000);
        load.repeat(new DebouncingClient(clients.get()), 1000);
        load.repeat(importClient, 5000);
    }

    private static void sample(FleetUnderTest fleet, HistoryRecorder recorder) {
        for (int i = 0; i < FleetUnderTest.NODES; i++) {
            FleetProcess node = fleet.nodes.get(i);
            TestHttpClient api = fleet.apis.get(i);
            recorder.append(new Sampled(
                    now(),
                    node.name(),
                    HeapHistogram.of(node.program()).bytes(),
                    ThreadDump.of(node.program()).besideVertxPools(),
                    (long) api.metric("process_files_open_files")));
        }
    }
}
