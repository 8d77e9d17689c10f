package dev.tiffin.faults;

import static dev.tiffin.faults.HistoryRecorder.now;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.faults.ExportSource.Shape;
import dev.tiffin.faults.HistoryEvent.ExportSent;
import dev.tiffin.faults.HistoryEvent.JobRested;
import dev.tiffin.faults.HistoryEvent.NamespaceRead;
import dev.tiffin.faults.HistoryEvent.StoredDocument;
import dev.tiffin.faults.HistoryEvent.WroteDuringJob;
import dev.tiffin.testing.TestHttpClient;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * The only writer of one namespace. Each step is a day: one import job, with direct writes and erasures before it, during
 * it and between its stages. Wherever the job rests, the client notes the report and what the store and a cache hold.
 */
final class DailyExportClient implements ClientThreads.Step {
    /** One for each node's client. These days have the most steps, and a short run gets no further. */
    private static final List<ExportDay> FIRST_DAYS =
            List.of(ExportDay.UNDONE, ExportDay.SPOILED_APPROVED, ExportDay.SHRUNK_APPROVED);

    private static final int MISSING_ROWS = 5;
    private static final int KEPT_EXPORTS = 8;

    /** An export is dated this far back, so that no write after it can share its millisecond. */
    private static final long EXPORT_AGE_MS = 10;

    private final FailoverClient client;
    private final int number;
    private final SnapshotNamespace namespace;
    private final ExportSource source;
    private final ClientThreads threads;
    private final int mostDays;
    private final List<ExportDay> daysToCome = new ArrayList<>();

    /** Oldest first. */
    private final List<ExportSent> exports = new ArrayList<>();

    private Map<String, StoredDocument> stored = Map.of();
    private long newestComplete;
    private int jobs;
    private boolean stopped;

    /** The run's thread uses these two as well. */
    private volatile boolean firstDayRested;

    private final CountDownLatch resumed = new CountDownLatch(1);

    private DailyExportClient(FailoverClient client, int number, ClientThreads threads, int mostDays) {
        this.client = client;
        this.number = number;
        this.namespace =
                new SnapshotNamespace("daily" + number, FIRST_DAYS.get(number).shape() == Shape.SPOILED);
        this.source = new ExportSource(namespace.name(), client.random);
        this.threads = threads;
        this.mostDays = mostDays;
        daysToCome.add(FIRST_DAYS.get(number));
    }

    static List<DailyExportClient> startAll(Supplier<FailoverClient> clients, ClientThreads threads, int mostDays) {
        List<DailyExportClient> all = IntStream.range(0, FIRST_DAYS.size())
                .mapToObj(number -> new DailyExportClient(clients.get(), number, threads, mostDays))
                .toList();
        all.forEach(client -> threads.repeat(client, 500));
        return all;
    }

    /** Its next call is then an undo or an approval. A loaded fleet could take a whole short run to get there. */
    void awaitFirstDayAtRest() {
        await(namespace.name() + "'s first daily job").atMost(FaultRun.PATIENCE).until(() -> firstDayRested);
    }

    /** Until then it waits at that first rest, so that its next call meets the load and the first faults. */
    void resume() {
        resumed.countDown();
    }

    @Override
    public void run() throws InterruptedException {
        if (jobs == 0) {
            load();
        }
        if (daysToCome.isEmpty()) {
            daysToCome.addAll(ExportDay.allFor(namespace));
            Collections.shuffle(daysToCome, client.random);
        }
        if (!stopped && jobs <= mostDays) {
            ExportDay day = daysToCome.remove(0);
            ExportSent export = nextExport(day);
            takeThrough(day, export, writeTargets(export));
        }
    }

    /** An export that was never sent stands in as the older one, until there are others. */
    private void load() throws InterruptedException {
        namespace.prepare(client);
        exports.add(new ExportSent(
                now(), "unsent", namespace.name(), now() - 60_000, source.export(Shape.USUAL, stored), 0));
        takeThrough(ExportDay.USUAL, nextExport(ExportDay.USUAL), Collections.emptyIterator());
    }

    private ExportSent nextExport(ExportDay day) {
        String job = namespace.name() + "-job" + jobs++;
        if (day == ExportDay.OLDER_EXPORT) {
            List<ExportSent> older =
                    exports.stream().filter(old -> old.asOf() < newestComplete).toList();
            ExportSent old = older.get(client.random.nextInt(older.size()));
            return new ExportSent(now(), job, namespace.name(), old.asOf(), old.rows(), 0);
        }
        ExportSent export = new ExportSent(
                now(),
                job,
                namespace.name(),
                now() - EXPORT_AGE_MS,
                source.export(day.shape(), stored),
                day == ExportDay.MISSING_BATCH ? MISSING_ROWS : 0);
        exports.add(export);
        if (exports.size() > KEPT_EXPORTS && exports.get(1).asOf() < newestComplete) {
            exports.remove(0);
        }
        return export;
    }

    /** Each customer once, and first those whom the job would write or delete, since only they can show a lost write. */
    private Iterator<String> writeTargets(ExportSent export) {
        Map<String, String> rows = export.validRows();
        List<String> customers = source.customersNotErased();
        customers.sort(Comparator.comparing(customer -> export.rejects(customer)
                || Objects.equals(
                        rows.get(customer),
                        stored.getOrDefault(customer, StoredDocument.NONE).data())));
        // One of the others takes part too: a snapshot leaves no stamp on an unchanged document.
        customers.add(client.random.nextInt(4), customers.remove(customers.size() - 1));
        return customers.iterator();
    }

    private void takeThrough(ExportDay day, ExportSent export, Iterator<String> targets) throws InterruptedException {
        ImportJobCalls job = new ImportJobCalls(client, export.job());
        client.recorder.append(export);
        for (JobStage stage : day.stages()) {
            writeDirectly(export, targets);
            long asked = now();
            if (stage == day.stages().get(0)) {
                boolean upserts = day == ExportDay.OLDER_EXPORT && client.random.nextBoolean();
                job.sendRows(export, upserts ? "upsert" : "snapshot");
                if (stage != JobStage.LEFT_OPEN) {
                    job.finish(export.rows().size() + export.missingRows());
                }
            } else if (stage == JobStage.DONE) {
                job.approve();
            } else if (!stage.isUndone()) {
                job.cancel();
            }
            writeDirectly(export, targets);
            if (stage.isUndone()) {
                asked = now();
                job.undo();
                writeDirectly(export, targets);
            }
            if (!observe(job, export, stage, asked)) {
                // What later days must leave is not known.
                stopped = true;
                return;
            }
            // Each command leaves a delayed task, for which the run's end would wait. A job that lacks a batch never
            // idles.
            if (threads.isStopping() && stage != JobStage.MISSING_BATCH) {
                return;
            }
        }
        if (day.stages().get(day.stages().size() - 1) == JobStage.DONE) {
            newestComplete = Math.max(newestComplete, export.asOf());
        }
    }

    /** One in four is an erasure. Both kinds are repeated until they are acknowledged. */
    private void writeDirectly(ExportSent export, Iterator<String> targets) throws InterruptedException {
        if (!targets.hasNext()) {
            return;
        }
        String customer = targets.next();
        long sent = now();
        StoredDocument written = StoredDocument.NONE;
        if (client.random.nextInt(4) == 0) {
            source.erase(customer);
            client.callUntilOk("DELETE", "/v1/customers/" + customer, null);
        } else {
            String data = source.newDocument();
            String path = ReadingClient.path(customer) + "/" + namespace.name();
            JsonNode reply = client.callUntilOk("PUT", path, data, "Idempotency-Key", export.job());
            written = new StoredDocument(reply.get("version").asLong(), data);
        }
        client.recorder.append(new WroteDuringJob(now(), sent, export.job(), customer, written));
    }

    /** Returns whether the job came to rest where it should. */
    private boolean observe(ImportJobCalls job, ExportSent export, JobStage stage, long asked)
            throws InterruptedException {
        JsonNode report = job.awaitRest(stage, export.missingRows(), threads::isOverdue);
        String state = report.get("state").asText();
        stored = namespace.stored(client, source.customers());
        client.recorder.append(
                new JobRested(now(), asked, export.job(), stage, state, ImportJobCalls.counts(report), stored));
        Thread.sleep(DocumentRules.VISIBLE_MS + 1);
        // Always the same node, whose cache was filled at the stage before.
        client.useNode(number);
        namespace.read(client, source.customers()).forEach(client.recorder::append);
        if (jobs > 1) {
            firstDayRested = true;
            resumed.await();
        }
        return state.equals(stage.state);
    }

    /** For the run's own thread, once this client has stopped. */
    List<NamespaceRead> readAtEnd(FailoverClient auditor, TestHttpClient fallback) throws InterruptedException {
        return namespace.readAtEnd(auditor, fallback, source.customers());
    }
}
