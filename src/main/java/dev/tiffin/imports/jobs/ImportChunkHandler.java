package dev.tiffin.imports.jobs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tiffin.api.BlockingTaskHandler;
import dev.tiffin.api.Delivery;
import dev.tiffin.api.Outcome;
import dev.tiffin.api.TiffinException;
import dev.tiffin.documents.model.DocumentAuthor;
import dev.tiffin.documents.model.ImportMode;
import dev.tiffin.documents.write.ImportRowWriter;
import dev.tiffin.documents.write.ImportWrite;
import dev.tiffin.imports.jobs.RowSchemaChecker.CheckedRows;
import dev.tiffin.imports.jobs.RowSchemaChecker.ValidRow;
import dev.tiffin.imports.model.ImportChunk;
import dev.tiffin.imports.model.ImportJob;
import dev.tiffin.imports.model.ImportRow;
import dev.tiffin.imports.model.RowResultBlock;
import dev.tiffin.imports.model.RowResultBlock.RowResult;
import dev.tiffin.imports.model.RowResultBlock.RowStatus;
import dev.tiffin.platform.coordination.rate.PermitGrant;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Validates, writes and counts a chunk's rows, as many at a time as the {@link ImportPace} allows.
 *
 * <p>During a pause or an outage it keeps its chunk for a while. Releasing at once would fetch the next chunk, and so
 * copy the whole backlog through Kafka again and again. Progress is stored after each write, so a release loses none.
 */
public final class ImportChunkHandler implements BlockingTaskHandler<byte[]> {
    private static final Logger LOG = LoggerFactory.getLogger(ImportChunkHandler.class);

    /** Also bounds how long a rebalance waits for a chunk. */
    private static final Duration MAX_HOLD = Duration.ofSeconds(10);

    private static final Duration POLL_INTERVAL = Duration.ofMillis(250);
    private static final Duration RETRY_DELAY = Duration.ofSeconds(1);

    private final ImportJobs jobs;
    private final ImportPace pace;
    private final RowSchemaChecker schemaChecker;
    private final ImportRowWriter writer;
    private final BooleanSupplier draining;
    private final Counter delays;
    private final Map<RowStatus, Counter> counters = new EnumMap<>(RowStatus.class);

    public ImportChunkHandler(
            ImportJobs jobs,
            ImportPace pace,
            RowSchemaChecker schemaChecker,
            ImportRowWriter writer,
            BooleanSupplier draining,
            MeterRegistry meters) {
        this.jobs = jobs;
        this.pace = pace;
        this.schemaChecker = schemaChecker;
        this.writer = writer;
        this.draining = draining;
        this.delays = meters.counter("tiffin.import.delays");
        for (RowStatus status : RowStatus.values()) {
            String result = status.name().toLowerCase(Locale.ROOT);
            counters.put(status, meters.counter("tiffin.import.rows", "result", result));
        }
    }

    @Override
    public Outcome handle(Delivery<byte[]> delivery) throws InterruptedException {
        long start = System.nanoTime();
        TiffinException failure = null;
        while (System.nanoTime() - start < MAX_HOLD.toNanos()
                && !draining.getAsBoolean()
                && !delivery.stopRequested()) {
            delivery.extend();
            try {
                if (writeNextRows(ImportChunk.of(delivery.payload()))) {
                    return Outcome.done();
                }
                failure = null;
            } catch (TiffinException e) {
                if (e.status() != 429 && e.status() != 503) {
                    throw e;
                }
                failure = e;
                sleep(RETRY_DELAY);
            }
        }
        if (failure != null) {
            delays.increment();
            LOG.warn("The import chunk {} is delayed: {}", delivery.id(), failure.getMessage());
        }
        return Outcome.release(POLL_INTERVAL);
    }

    /** Writes the rows of one grant of permits, or waits a moment for one. Returns whether the chunk is finished. */
    private boolean writeNextRows(ImportChunk chunk) throws InterruptedException {
        // Acknowledged rows are written even if they have outlived their job's report.
        ImportJob job = await(jobs.find(chunk.job().id()))
                .filter(found -> found.ref().equals(chunk.job()))
                .orElse(ImportJob.begin(chunk.job()));
        ImportProgress progress = jobs.progress(chunk.job());
        long number = chunk.batch().block();
        RowResultBlock block = await(progress.block(number));
        List<Long> pending = chunk.batch().rowNumbers().stream()
                .filter(row -> job.shouldWrite(row) && !block.hasResult(row))
                .toList();
        if (pending.isEmpty()) {
            if (!block.equals(RowResultBlock.EMPTY)) {
                await(progress.recordResults(number, List.of()));
            }
            return true;
        }
        Optional<PermitGrant> grant = await(pace.reserve(pending.size()));
        sleep(grant.map(pace::until).orElse(POLL_INTERVAL));
        if (grant.isEmpty()) {
            return false;
        }
        List<RowResult> results = write(chunk, pending.subList(0, grant.get().count()));
        await(progress.recordResults(number, results));
        results.forEach(result -> requireNonNull(counters.get(result.status())).increment());
        return results.size() == pending.size();
    }

    private List<RowResult> write(ImportChunk chunk, List<Long> numbers) throws InterruptedException {
        CheckedRows checked = await(schemaChecker.check(chunk.batch(), numbers));
        List<ImportRowWriter.Row> rows = checked.valid().values().stream()
                .map(valid -> toWrite(chunk, valid))
                .toList();
        ImportWrite write = new ImportWrite(
                chunk.job().rank(),
                new DocumentAuthor("", chunk.job().id()),
                ImportMode.UPSERT,
                chunk.asOf().at(),
                null);
        List<ImportRowWriter.Result> written =
                rows.isEmpty() ? List.of() : await(writer.write(write, rows).onFailure(this::slowDownIfThrottled));
        List<RowResult> results = new ArrayList<>();
        checked.rejected().values().forEach(reject -> results.add(RowResult.of(reject)));
        for (int i = 0; i < rows.size(); i++) {
            RowStatus status = RowStatus.valueOf(written.get(i).status().name());
            results.add(new RowResult(rows.get(i).number(), status, null));
        }
        return results;
    }

    private static ImportRowWriter.Row toWrite(ImportChunk chunk, ValidRow valid) {
        ImportRow.Change change = valid.change();
        return new ImportRowWriter.Row(
                change.customerId(),
                valid.namespace(),
                change.data() == null ? null : Json.bytes(change.data()),
                requireNonNullElse(change.updatedAt(), chunk.asOf().at()),
                change.updatedAt() != null || chunk.asOf().stated(),
                valid.number(),
                false);
    }

    private void slowDownIfThrottled(Throwable failure) {
        if (failure instanceof TiffinException problem && problem.status() == 429) {
            pace.backOff();
        }
    }

    /** Each call has a deadline of its own, and the task's time-out interrupts the thread. */
    private static <T> T await(Future<T> future) throws InterruptedException {
        try {
            return future.toCompletionStage().toCompletableFuture().get();
        } catch (ExecutionException e) {
            throw Problems.of(e);
        }
    }

    private static void sleep(Duration time) throws InterruptedException {
        TimeUnit.NANOSECONDS.sleep(time.toNanos());
    }
}
