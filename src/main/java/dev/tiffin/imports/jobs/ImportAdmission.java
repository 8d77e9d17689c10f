package dev.tiffin.imports.jobs;

import dev.tiffin.documents.model.ImportMode;
import dev.tiffin.imports.model.ImportJob;
import dev.tiffin.imports.model.ImportPlan;
import dev.tiffin.imports.model.ImportRequest;
import dev.tiffin.imports.model.RowRanges;
import dev.tiffin.platform.coordination.UpgradeGuard;
import io.vertx.core.Future;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Finds or begins the job that a batch is for, and refuses a batch that doesn't fit it. Safe on any thread.
 *
 * @param undoWindow for the jobs that begin here
 */
public record ImportAdmission(ImportJobs jobs, JobNamespaces namespaces, UpgradeGuard upgrades, Duration undoWindow) {
    /** With no name it is a new job. */
    Future<ImportJob> admit(
            @Nullable String name, ImportSubmitter.Upload upload, ImportRequest request, ImportAccess access) {
        // A node that has only just started would otherwise begin a job that can't be undone.
        Future<?> fleetKnown = upgrades.fleet().isListKnown()
                ? Future.succeededFuture()
                : upgrades.fleet().list();
        return fleetKnown
                .compose(listed -> namespaces.existing(upload.namespaces()))
                .compose(known -> {
                    if (request.mode() != null && request.mode() != ImportMode.UPSERT) {
                        upgrades.require("the mode " + request.mode().word());
                    }
                    if (known.stream().anyMatch(namespace -> namespace.maxCleared() != null)) {
                        upgrades.require("an import into a namespace with max_cleared");
                    }
                    ImportJob.Ref ref = jobs.newRef(name, request.dryRun());
                    ImportJob begun =
                            ImportJob.begin(ref, upgrades.allows() ? ImportPlan.of(ref, request, undoWindow) : null);
                    return jobs.findOrBegin(
                            begun.withNamespaces(upload.namespaces()),
                            job -> access.require(job)
                                    .withNamespaces(upload.namespaces())
                                    .accept(request, known));
                })
                .compose(job -> upload.source() == null
                        ? Future.succeededFuture(job)
                        : jobs.progress(job.ref())
                                .requireSource(upload.source(), !job.received().equals(RowRanges.NONE))
                                .map(job));
    }
}
