package dev.tiffin.imports.model;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.tiffin.documents.model.ImportMode;
import dev.tiffin.documents.model.Namespace;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a job treats its rows. A job that began while the fleet had a node of the first release has none.
 *
 * @param asOf the first batch's time, which a snapshot gives to all its rows
 * @param undoWindow how long each replaced version is kept
 * @param maxDeleted null unless it is a snapshot
 * @param maxCleared null unless its namespace has a guard
 * @param incarnation that of its namespace, if it must have only one
 * @param dryRun it only finds what a snapshot would do
 */
public record ImportPlan(
        ImportMode mode,
        ExportTime asOf,
        String by,
        Duration undoWindow,
        Instant undoUntil,
        @Nullable BigDecimal maxDeleted,
        @Nullable BigDecimal maxCleared,
        @Nullable Long incarnation,
        boolean dryRun) {
    private static final BigDecimal DEFAULT_MAX_DELETED = new BigDecimal("0.1");

    public static ImportPlan of(ImportJob.Ref job, ImportRequest request, Duration undoWindow) {
        ImportMode mode = requireNonNullElse(request.mode(), ImportMode.UPSERT);
        return new ImportPlan(
                        mode,
                        requireNonNullElse(request.asOf(), new ExportTime(job.began(), false)),
                        request.by(),
                        undoWindow,
                        job.began(),
                        mode == ImportMode.SNAPSHOT
                                ? requireNonNullElse(request.maxDeleted(), DEFAULT_MAX_DELETED)
                                : null,
                        null,
                        null,
                        request.dryRun())
                .undoableFrom(job.began(), job);
    }

    /** What a later batch says that differs from the plan, to follow "the import NAME". */
    Optional<String> conflictWith(ImportRequest request) {
        if (request.dryRun() != dryRun) {
            return Optional.of("is no dry run, so a dry run needs another job name");
        }
        if (request.mode() != null && request.mode() != mode) {
            return Optional.of("began with the mode " + mode.word() + ", so it can't take rows of a "
                    + request.mode().word());
        }
        if (request.maxDeleted() != null
                && (maxDeleted == null || request.maxDeleted().compareTo(maxDeleted) != 0)) {
            return Optional.of("began with another max_deleted; approve it if it is held");
        }
        ExportTime time = request.asOf();
        return isSnapshot() && time != null && time.stated() && !time.equals(asOf)
                ? Optional.of("is a snapshot as of " + asOf.at() + ", so no batch can have another as_of")
                : Optional.empty();
    }

    /** Ties the job to its namespace. A guard, once seen, stays. */
    ImportPlan forOnly(Namespace namespace) {
        return new ImportPlan(
                mode,
                asOf,
                by,
                undoWindow,
                undoUntil,
                maxDeleted,
                maxCleared != null ? maxCleared : namespace.maxCleared(),
                requireNonNullElse(incarnation, namespace.incarnation()),
                dryRun);
    }

    ImportPlan undoableFrom(Instant time, ImportJob.Ref job) {
        Instant until = Collections.min(List.of(time.plus(undoWindow), job.expires()));
        return new ImportPlan(mode, asOf, by, undoWindow, until, maxDeleted, maxCleared, incarnation, dryRun);
    }

    @JsonIgnore
    public boolean isSnapshot() {
        return mode == ImportMode.SNAPSHOT;
    }

    /** Whether no row is written until all are checked. */
    public boolean checksFirst() {
        return maxCleared != null && !dryRun;
    }

    /** Whether the job has more to do once each row has been seen. */
    boolean hasSteps() {
        return isSnapshot() || maxCleared != null;
    }
}
