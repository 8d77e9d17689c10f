package dev.tiffin.imports.jobs;

import dev.tiffin.documents.model.ImportMode;
import dev.tiffin.documents.model.Namespace;
import dev.tiffin.documents.write.ImportWrite;
import dev.tiffin.imports.model.DryRunResult;
import dev.tiffin.imports.model.ExportTime;
import dev.tiffin.imports.model.HoldReasons;
import dev.tiffin.imports.model.ImportChunk;
import dev.tiffin.imports.model.ImportJob;
import dev.tiffin.imports.model.ImportRequest;
import dev.tiffin.imports.model.ImportRow;
import dev.tiffin.imports.model.ImportStage;
import dev.tiffin.imports.model.RowBatch;
import dev.tiffin.imports.model.RowResultBlock;
import dev.tiffin.platform.async.Deadline;
import dev.tiffin.platform.async.Futures;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds what batches would do. A snapshot's batches are noted in a job that no list shows, since what it would delete
 * depends on all of them. Safe on any thread.
 *
 * @param parsers for work that must not be on an event loop
 */
public record ImportDryRuns(
        Vertx vertx,
        WorkerExecutor parsers,
        ImportJobs jobs,
        JobNamespaces namespaces,
        ImportAdmission admission,
        ImportCommands commands,
        ImportRowApplier applier) {
    private static final Duration MAX_WAIT = Duration.ofSeconds(20);
    private static final long POLL_MS = 50;

    /** If the batch is a whole snapshot whose scan is still going on, the report of {@code unfinishedJob} will have the result. */
    public record Answer(DryRunResult result, @Nullable String unfinishedJob) {}

    /** With no name, the batch is a whole job. */
    public Future<Answer> run(
            @Nullable String name, ImportSubmitter.Upload upload, ImportRequest request, ImportAccess access) {
        RowBatch batch = upload.rows();
        boolean whole = name == null && batch.firstRow() == 1;
        if (request.mode() != ImportMode.SNAPSHOT) {
            ImportJob unstored = ImportJob.begin(jobs.newRef(name, true), null);
            return results(unstored, batch, request)
                    .compose(result -> namespaces
                            .existing(upload.namespaces())
                            .map(known -> new Answer(
                                    whole ? result.asWholeJob(0, guardReason(result, known)) : result, null)));
        }
        return admission
                .admit(name, upload, request, access)
                .compose(job -> jobs.progress(job.ref())
                        .recordChecksums(batch)
                        .compose(recorded -> results(job, batch, request))
                        .compose(result -> commands.change(job, before -> before.receive(batch, whole))
                                .compose(received -> whole
                                        ? withDeletes(job.ref(), result, Deadline.after(MAX_WAIT))
                                        : Future.succeededFuture(new Answer(result, null)))));
    }

    private static @Nullable String guardReason(DryRunResult result, List<Namespace> namespaces) {
        BigDecimal maxCleared = namespaces.size() == 1 ? namespaces.get(0).maxCleared() : null;
        return maxCleared == null
                ? null
                : HoldReasons.forClearing(result.effects(), maxCleared).orElse(null);
    }

    /** A chunk at a time, as an import would, since parsed rows take many times the memory of their text. */
    private Future<DryRunResult> results(ImportJob job, RowBatch batch, ImportRequest request) {
        ExportTime asOf = job.timeOf(request);
        ImportWrite write = ImportRowApplier.writeOf(job, asOf, request.mode() == ImportMode.MERGE);
        ImportProgress progress = jobs.progress(job.ref());
        Function<RowBatch, Future<List<RowResultBlock.RowResult>>> check = part -> {
            SortedMap<Long, ImportRow> rows = part.parseRows(part.rowNumbers());
            Future<List<RowResultBlock.RowResult>> results = applier.dryRun(write, asOf, rows);
            return job.plan() == null
                    ? results
                    : results.compose(found -> progress.recordKeys(rows)
                            .compose(named -> progress.recordResults(part.block(), found))
                            .map(found));
        };
        return Futures.mapBounded(
                        batch.split(ImportChunk.MAX_BYTES),
                        1,
                        part -> parsers.executeBlocking(() -> check.apply(part), false)
                                .compose(results -> results))
                .map(parts ->
                        DryRunResult.of(parts.stream().flatMap(List::stream).toList()));
    }

    private Future<Answer> withDeletes(ImportJob.Ref ref, DryRunResult result, Deadline deadline) {
        return vertx.timer(POLL_MS)
                .compose(due -> jobs.find(ref))
                .map(Optional::orElseThrow)
                .compose(job -> {
                    ImportStage stage = job.stage();
                    if (stage.phase() == ImportStage.Phase.ENDED) {
                        return Future.succeededFuture(
                                new Answer(result.asWholeJob(stage.search().absent(), stage.reason()), null));
                    }
                    return deadline.hasPassed()
                            ? Future.succeededFuture(new Answer(result, ref.id()))
                            : withDeletes(ref, result, deadline);
                });
    }
}
