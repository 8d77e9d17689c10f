package dev.tiffin.imports.steps;

import static dev.tiffin.imports.jobs.ImportTurns.await;
import static java.util.Objects.requireNonNull;

import dev.tiffin.api.BlockingTaskHandler;
import dev.tiffin.api.Delivery;
import dev.tiffin.api.Outcome;
import dev.tiffin.documents.model.ImportOrder;
import dev.tiffin.documents.model.Namespace;
import dev.tiffin.documents.write.ImportWriteLeases;
import dev.tiffin.imports.jobs.ImportCommands;
import dev.tiffin.imports.jobs.ImportJobs;
import dev.tiffin.imports.jobs.ImportTurns;
import dev.tiffin.imports.jobs.JobNamespaces;
import dev.tiffin.imports.model.HoldReasons;
import dev.tiffin.imports.model.ImportJob;
import dev.tiffin.imports.model.ImportPlan;
import dev.tiffin.imports.model.ImportStage;
import dev.tiffin.imports.model.ImportStage.Phase;
import dev.tiffin.imports.model.JobCounts;
import dev.tiffin.imports.model.RowTotals;
import dev.tiffin.platform.async.Deadline;
import dev.tiffin.platform.json.Problems;
import io.micrometer.core.instrument.Counter;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a job from one {@link Phase} to the next. Each step reads the job, does work that may be repeated, and stores the
 * next stage only if nobody has changed the stage since. So a cancel or an undo holds from the next step on.
 */
public record ImportStepHandler(
        ImportJobs jobs,
        ImportTurns turns,
        JobNamespaces namespaces,
        ImportWriteLeases leases,
        HeldRowSteps heldRows,
        SnapshotSteps snapshots,
        UndoSteps undo,
        Counter holds)
        implements BlockingTaskHandler<byte[]> {
    private static final Logger LOG = LoggerFactory.getLogger(ImportStepHandler.class);

    /** A small job's rows end within this, and it is not worth a trip through Kafka. */
    private static final Duration SHORT_WAIT = Duration.ofSeconds(1);

    private static final Duration POLL_INTERVAL = Duration.ofMillis(50);
    private static final Duration LONG_WAIT = Duration.ofSeconds(2);

    @Override
    public Outcome handle(Delivery<byte[]> delivery) throws InterruptedException {
        try (JobSteps steps = new JobSteps(delivery)) {
            return turns.run(delivery, steps);
        }
    }

    /** One delivery's work. Its handler's thread owns it. */
    private final class JobSteps implements ImportTurns.Work, AutoCloseable {
        private final Delivery<byte[]> delivery;
        private final Deadline shortWait = Deadline.after(SHORT_WAIT);
        private @Nullable AbsentSearch search;

        /** What the job waits for may be only a moment away. */
        private boolean soon = true;

        JobSteps(Delivery<byte[]> delivery) {
            this.delivery = delivery;
        }

        @Override
        public Optional<Outcome> step() throws InterruptedException {
            ImportJob job = await(jobs.find(ImportCommands.STEP_PAYLOAD.decode(delivery.payload())))
                    .orElse(null);
            if (job == null || !job.needsSteps()) {
                return Optional.of(Outcome.done());
            }
            if (job.stage().phase() != Phase.FINDING_ABSENT) {
                close();
            }
            ImportJob next = next(job);
            if (next == null) {
                ImportTurns.sleep(POLL_INTERVAL);
                return !soon || shortWait.hasPassed() ? Optional.of(Outcome.release(LONG_WAIT)) : Optional.empty();
            }
            if (!next.stage().equals(job.stage())) {
                store(job, next);
            }
            return Optional.empty();
        }

        private void store(ImportJob job, ImportJob next) throws InterruptedException {
            ImportJob stored =
                    await(jobs.change(job, now -> now.stage().equals(job.stage()) ? now.advancedTo(next) : now));
            if (stored.stage().phase().isHeld() && stored.stage().equals(next.stage())) {
                holds.increment();
                LOG.warn(
                        "The import {} is held until someone approves it: {}",
                        job.ref().id(),
                        next.stage().reason());
            }
        }

        /** Null if the job must wait for others. */
        private @Nullable ImportJob next(ImportJob job) throws InterruptedException {
            ImportStage stage = job.stage();
            return switch (stage.phase()) {
                case STOPPING -> job.with(clearUp(job));
                case STARTING_UNDO -> startUndo(job);
                case UNDOING -> {
                    Optional<ImportStage> next = undo.undo(job);
                    yield job.with(next.isPresent() ? next.get() : stage.enter(Phase.UNDONE, whyKept(job)));
                }
                default -> {
                    Optional<Namespace> namespace = await(namespaces.only(job));
                    yield namespace.isPresent() ? proceed(job, namespace.get()) : job.abandon();
                }
            };
        }

        private @Nullable ImportJob proceed(ImportJob job, Namespace namespace) throws InterruptedException {
            ImportStage stage = job.stage();
            switch (stage.phase()) {
                case ROWS -> {
                    JobCounts counts = await(jobs.progress(job.ref()).counts());
                    soon = job.hasFewRowsLeft(counts);
                    return job.hasEveryRow(counts) ? job.with(afterRows(job, counts.totals())) : null;
                }
                case RELEASING -> {
                    Phase then = requireNonNull(job.plan()).isSnapshot() ? Phase.FINDING_ABSENT : Phase.ENDED;
                    return job.with(heldRows.release(job).orElseGet(() -> stage.enter(then, null)));
                }
                case FINDING_ABSENT -> {
                    if (search == null) {
                        search = snapshots.search(job, namespace);
                    }
                    return job.with(snapshots.find(job, search));
                }
                default -> {
                    if (stage.position() == 0) {
                        boolean changed = stage.search().absent() > 0
                                || await(jobs.progress(job.ref()).counts())
                                                .rows()
                                                .written()
                                        > 0;
                        await(namespaces.recordEnd(
                                job, namespace, changed ? ImportOrder.Extent.COMPLETE : ImportOrder.Extent.UNCHANGED));
                    }
                    return job.with(snapshots.delete(job, namespace).orElseGet(() -> stage.enter(Phase.ENDED, null)));
                }
            }
        }

        @Override
        public boolean isCostlyToResume() {
            return search != null;
        }

        @Override
        public void close() {
            if (search != null) {
                search.close();
                search = null;
            }
        }
    }

    private static ImportStage afterRows(ImportJob job, RowTotals totals) {
        ImportPlan plan = requireNonNull(job.plan());
        String reason = Optional.ofNullable(plan.maxCleared())
                .flatMap(share -> HoldReasons.forClearing(totals.done().plus(totals.planned()), share))
                .orElse(null);
        if (!plan.checksFirst()) {
            return job.stage().enter(Phase.FINDING_ABSENT, reason);
        }
        return job.stage().enter(reason == null ? Phase.RELEASING : Phase.HELD_BEFORE_WRITING, reason);
    }

    /** A job that its guard stopped before it wrote leaves no trace, so that it keeps no older export out. */
    private ImportStage clearUp(ImportJob job) throws InterruptedException {
        ImportPlan plan = requireNonNull(job.plan());
        Optional<Namespace> namespace = await(namespaces.only(job));
        if (job.stage().position() == 0 && namespace.isPresent() && plan.isSnapshot() && !plan.dryRun()) {
            if (plan.checksFirst()
                    && await(jobs.progress(job.ref()).counts()).rows().written() == 0) {
                await(namespaces.recordUndone(job));
            } else {
                await(namespaces.recordEnd(job, namespace.get(), ImportOrder.Extent.CANCELLED));
            }
        }
        return heldRows.discard(job)
                .orElseGet(() -> job.stage().enter(Phase.ENDED, job.stage().reason()));
    }

    private @Nullable String whyKept(ImportJob job) throws InterruptedException {
        List<String> later =
                requireNonNull(job.stage().undo()).kept() == 0 ? List.of() : await(namespaces.recordUndone(job));
        return later.isEmpty()
                ? null
                : "the later snapshot " + Problems.quote(later.get(0))
                        + " stands for the whole namespace; if that is wrong too, undo it, and then this job again";
    }

    /** Once the namespaces have the job as undone, only the writes that hold a lease can still store its rows. */
    private @Nullable ImportJob startUndo(ImportJob job) throws InterruptedException {
        String rank = job.ref().rank();
        if (job.stage().position() == 0) {
            await(namespaces.recordUndone(job));
            if (await(leases.all()).stream().anyMatch(lease -> lease.job().equals(rank))) {
                return null;
            }
        }
        return job.with(heldRows.discard(job).orElseGet(() -> job.stage().enter(Phase.UNDOING, null)));
    }
}
