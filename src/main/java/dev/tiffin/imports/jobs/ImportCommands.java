package dev.tiffin.imports.jobs;

import dev.tiffin.api.Task;
import dev.tiffin.api.TaskType;
import dev.tiffin.imports.model.ImportJob;
import dev.tiffin.imports.model.ImportReport;
import dev.tiffin.imports.model.RowCounts;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.calls.PartialBatchSubmitter;
import dev.tiffin.platform.coordination.UpgradeGuard;
import dev.tiffin.platform.json.StoredCodec;
import io.vertx.core.Future;
import java.time.Clock;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Finishes, cancels, approves and undoes jobs, and starts the task that then takes their steps. Safe on any thread. */
public record ImportCommands(
        ImportJobs jobs, PartialBatchSubmitter tasks, JobNamespaces namespaces, UpgradeGuard upgrades, Clock clock) {
    public static final TaskType<byte[]> STEP = TaskType.of(ImportSubmitter.CHUNK.queue(), "step", byte[].class);
    public static final StoredCodec<ImportJob.Ref> STEP_PAYLOAD =
            ImportJob.FORMAT.formatByteThenJson(ImportJob.Ref.class);

    /** Longer than a change of the job can take. */
    private static final Duration SPARE_STEP_DELAY = Duration.ofSeconds(30);

    public Future<ImportReport> finish(String id, long rows, ImportAccess access) {
        return decide(id, access, (job, counts) -> job.finish(rows, counts));
    }

    public Future<ImportReport> cancel(String id, ImportAccess access) {
        return decide(id, access, (job, counts) -> job.cancel(counts, null));
    }

    public Future<ImportReport> approve(String id, @Nullable String hold, ImportAccess access) {
        return decide(
                id, access, (job, counts) -> job.approve(hold, clock.instant().truncatedTo(ChronoUnit.MILLIS)));
    }

    public Future<ImportReport> undo(String id, ImportAccess access) {
        upgrades.require("undo");
        return jobs.require(id, access)
                .compose(job -> job.undo(RowCounts.ZERO, "", clock.instant()).equals(job)
                        ? Future.succeededFuture()
                        : namespaces.requireNoLaterSnapshot(job))
                .compose(free -> decide(
                        id,
                        access,
                        (job, counts) -> job.undo(counts, access.caller().authorName(), clock.instant())));
    }

    /** For a job whose namespace is gone. */
    Future<ImportJob> abandon(ImportJob seen) {
        return change(seen, ImportJob::abandon);
    }

    private Future<ImportReport> decide(
            String id, ImportAccess access, BiFunction<ImportJob, RowCounts, ImportJob> decision) {
        return jobs.require(id, access)
                .compose(seen -> jobs.progress(seen.ref())
                        .counts()
                        .compose(counts -> change(seen, job -> decision.apply(job, counts.rows()))))
                .compose(jobs::report);
    }

    /** A spare task goes first, so that the steps are taken even if this node dies just after the change. */
    Future<ImportJob> change(ImportJob seen, UnaryOperator<ImportJob> change) {
        return Futures.attempt(() -> submitStep(change.apply(seen), SPARE_STEP_DELAY))
                .compose(spare -> jobs.change(seen, change))
                .compose(job -> submitStep(job, Duration.ZERO).map(job));
    }

    /** Its key keeps two nodes from taking one job's steps at once. */
    private Future<?> submitStep(ImportJob job, Duration delay) {
        if (!job.needsSteps()) {
            return Future.succeededFuture();
        }
        String id = job.ref().id();
        Task<byte[]> step =
                STEP.task(STEP_PAYLOAD.encode(job.ref())).withKey(id + "/steps").withGroup(id);
        return tasks.submitEach(List.of(delay.isZero() ? step : step.withDelay(delay)))
                .compose(results -> results.get(0));
    }
}
