package dev.tiffin.faults;

import static dev.tiffin.faults.HistoryRecorder.now;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.faults.HistoryEvent.BatchShown;
import dev.tiffin.faults.HistoryEvent.Buried;
import dev.tiffin.faults.HistoryEvent.Closed;
import dev.tiffin.faults.HistoryEvent.Recovered;
import dev.tiffin.faults.HistoryEvent.Result;
import dev.tiffin.faults.HistoryEvent.Submitted;
import dev.tiffin.faults.HistoryEvent.Tracked;
import dev.tiffin.faults.HistoryEvent.WroteOnce;
import dev.tiffin.faults.RuleViolation.Rule;
import dev.tiffin.testing.TestHttpClient;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;

/** The end of a run: it waits for the fleet to recover with no help, and notes what the fleet then holds. */
record FinalAudit(FleetUnderTest fleet, FailoverClient client) {
    private static final Duration SETTLING = Duration.ofMinutes(1);
    private static final Set<Rule> MENDED_BY_TIME = Set.of(Rule.CHANGE_LOST, Rule.COPY_BEHIND, Rule.CACHE_BEHIND);

    void awaitRecovery(RunHistory sofar) throws InterruptedException {
        try {
            IntStream.range(0, FleetUnderTest.NODES).forEach(this::awaitWorkTaken);
            recordBatches(sofar);
            // A task on its way between a queue and a delay tier can be missed by one look.
            await().atMost(FaultRun.PATIENCE)
                    .pollInterval(Duration.ofMillis(500))
                    .during(Duration.ofSeconds(2))
                    .ignoreExceptions()
                    .untilAsserted(this::assertIdleAndHealthy);
            client.recorder.append(new Recovered(now()));
        } catch (ConditionTimeoutException e) {
            client.recorder.trouble(e.getMessage());
        }
    }

    /** A callback that is still to come shows in no backlog. */
    private void recordBatches(RunHistory sofar) throws InterruptedException {
        long deadline = now() + FaultRun.PATIENCE.toMillis();
        for (Closed closed : sofar.all(Closed.class).toList()) {
            BatchShown shown = BatchingClient.status(client, closed.batch());
            while (shown.state().equals("closed") && now() < deadline) {
                Thread.sleep(500);
                shown = BatchingClient.status(client, closed.batch());
            }
            client.recorder.append(shown);
        }
    }

    private void awaitWorkTaken(int node) {
        for (String queue : List.of(SubmittingClient.REMOTE, SubmittingClient.LOCAL)) {
            SubmittingClient submitter = new SubmittingClient(client, queue, FleetUnderTest.NODES + node);
            awaitAcknowledged(node, submitter::submit);
        }
        awaitAcknowledged(node, new WritingClient(client)::write);
    }

    private void awaitAcknowledged(int node, Callable<FailoverClient.Reply> call) {
        await("node" + node + " to take work").atMost(FaultRun.PATIENCE).until(() -> {
            client.useNode(node);
            FailoverClient.Reply reply = call.call();
            return reply.ok() && reply.node().equals("node" + node);
        });
    }

    private void assertIdleAndHealthy() {
        fleet.processes()
                .forEach(process -> assertThat(process.program().isAlive())
                        .as("%s is running", process.name())
                        .isTrue());
        for (TestHttpClient node : fleet.apis) {
            JsonNode health = node.get("/health/ready").json();
            assertThat(health.get("status").asText()).as("%s", health).isEqualTo("ready");
        }
        TestHttpClient node = fleet.apis.get(0);
        JsonNode feed = node.get("/v1/settings/changes").expect(200).json();
        assertThat(feed.at("/backlog/main").valueStream())
                .as("%s", feed)
                .isNotEmpty()
                .allMatch(backlog -> backlog.asLong(-1) == 0);
        JsonNode cluster = node.get("/v1/clusters").expect(200).json().at("/items/0");
        assertThat(Stream.of("backlog", "delayed", "dead_letters")
                        .map(count -> cluster.path(count).asLong(-1)))
                .as("%s", cluster)
                .containsOnly(0L);
    }

    void recordTasks(RunHistory sofar) throws InterruptedException {
        Set<String> queues =
                new TreeSet<>(sofar.by(Submitted.class, Submitted::queue).keySet());
        queues.add(WritingClient.CHANGES);
        for (String queue : queues) {
            for (String cursor = ""; cursor != null; ) {
                String after = cursor.isEmpty() ? "" : "&cursor=" + URLEncoder.encode(cursor, UTF_8);
                JsonNode page = client.callUntilOk("GET", "/v1/queues/" + queue + "/dead?limit=1000" + after, null);
                page.get("items")
                        .forEach(letter -> client.recorder.append(
                                new Buried(now(), letter.get("id").asText())));
                cursor = page.get("next").textValue();
            }
        }
        for (Submitted task : sofar.all(Submitted.class).toList()) {
            if (task.queue().equals(SubmittingClient.LOCAL) && task.result() == Result.ACKNOWLEDGED) {
                JsonNode status =
                        client.callUntilOk("GET", "/v1/queues/" + SubmittingClient.LOCAL + "/tasks/" + task.id(), null);
                client.recorder.append(
                        new Tracked(now(), task.id(), status.get("state").asText()));
            }
        }
    }

    /** A change whose node was killed shows in no backlog, so what is still missing gets more time. */
    void recordDocuments(List<DailyExportClient> exporters) throws InterruptedException, IOException {
        long deadline = now() + SETTLING.toMillis();
        List<HistoryEvent> reads = readDocuments(exporters);
        while (isBehind(reads) && now() < deadline) {
            Thread.sleep(3000);
            reads = readDocuments(exporters);
        }
        reads.forEach(client.recorder::append);
    }

    private boolean isBehind(List<HistoryEvent> reads) throws IOException {
        List<HistoryEvent> events = new ArrayList<>(client.recorder.history().events());
        events.addAll(reads);
        return HistoryChecker.check(new RunHistory(events)).stream()
                .map(RuleViolation::rule)
                .anyMatch(MENDED_BY_TIME::contains);
    }

    private List<HistoryEvent> readDocuments(List<DailyExportClient> exporters)
            throws InterruptedException, IOException {
        Set<String> customers = new TreeSet<>(WritingClient.CUSTOMERS);
        client.recorder.history().all(WroteOnce.class).forEach(write -> customers.add(write.customer()));
        List<HistoryEvent> reads = new ArrayList<>();
        for (DailyExportClient exporter : exporters) {
            reads.addAll(exporter.readAtEnd(client, fleet.fallbackApi));
        }
        for (String customer : customers) {
            long sent = now();
            String path = ReadingClient.path(customer);
            reads.add(ReadingClient.seen(
                    sent, "any", "consistent", 0, client.callUntilOk("GET", path + "?consistent=true", null)));
            reads.add(ReadingClient.seen(
                    sent,
                    "fallback",
                    "copy",
                    0,
                    fleet.fallbackApi.get(path).expect(200).json()));
            for (int node = 0; node < FleetUnderTest.NODES; node++) {
                client.useNode(node);
                FailoverClient.Reply reply = client.call("GET", path, null);
                if (reply.ok() && reply.answer().header("Tiffin-Source").equals("cache")) {
                    reads.add(ReadingClient.seen(
                            sent, reply.node(), "last", 0, reply.answer().json()));
                }
            }
        }
        return reads;
    }
}
