package dev.tiffin.imports.model;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.tiffin.api.TiffinException;
import dev.tiffin.documents.model.ImportMode;
import dev.tiffin.documents.model.Namespace;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.json.StoredFormat;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the senders of an import have told Tiffin. What became of its rows is in its {@link RowResultBlock}s.
 *
 * @param received the rows that Kafka has acknowledged
 * @param namespaces those that its rows are for, which decide who may see it. More than a hundred become one {@code *},
 *     and then only callers with access to every namespace see the job.
 * @param total how many rows it has, once it is finished
 * @param plan null if it began while the fleet had a node of the first release
 */
public record ImportJob(
        Ref ref,
        RowRanges received,
        @Nullable Long total,
        boolean cancelled,
        List<String> namespaces,
        @Nullable ImportPlan plan,
        ImportStage stage) {
    /** Of all that is stored about an import, each as {@link StoredFormat#formatByteThenJson}. */
    public static final StoredFormat FORMAT = new StoredFormat("this import", 1);

    public static final long MAX_ROWS = 1_000_000_000_000L;

    /** Keeps the job within one stored item. */
    private static final int MAX_GAPS = 5000;

    private static final int FEW_ROWS = 2000;
    private static final int MAX_NAMESPACES = 100;
    private static final String ANY_NAMESPACE = "*";

    private static final DateTimeFormatter ID_TIME =
            DateTimeFormatter.ofPattern("uuuuMMdd-HHmmss-SSS").withZone(ZoneOffset.UTC);

    public ImportJob {
        // The first release stores none.
        stage = requireNonNullElse(stage, ImportStage.FIRST);
    }

    /** Tells a job from earlier ones of the same name. All that is stored about it expires at one moment. */
    public record Ref(String id, Instant began, Instant expires) {
        /** Sorts as the jobs began, so that of two jobs' rows with one {@code updated_at} the later job's wins. */
        public String rank() {
            return HexFormat.of().toHexDigits(began.toEpochMilli()).substring(4)
                    + HexFormat.of().toHexDigits(id.hashCode());
        }
    }

    public static ImportJob begin(Ref ref, @Nullable ImportPlan plan) {
        return new ImportJob(ref, RowRanges.NONE, null, false, List.of(), plan, ImportStage.FIRST);
    }

    /** The job with rows for these namespaces too. */
    public ImportJob withNamespaces(Set<String> more) {
        List<String> all = Stream.concat(namespaces.stream(), more.stream())
                .distinct()
                .sorted()
                .toList();
        boolean many = all.size() > MAX_NAMESPACES || all.contains(ANY_NAMESPACE);
        return new ImportJob(ref, received, total, cancelled, many ? List.of(ANY_NAMESPACE) : all, plan, stage);
    }

    /** Later ids sort higher, so that a list shows jobs in order. */
    public static String newId(Instant now, int random) {
        return ID_TIME.format(now) + "-" + HexFormat.of().toHexDigits(random);
    }

    /** The job with these rows too, or a 409 if it can't take them. */
    public ImportJob receive(long firstRow, int count) {
        refuseIfCancelled();
        RowRanges more = received.with(firstRow, count);
        if (total != null && more.highest() > total) {
            throw conflict("was finished at " + total + " rows, so it can't take row " + more.highest()
                    + "; a new export needs a new job name");
        }
        if (more.runs().size() > MAX_GAPS) {
            throw conflict("has " + MAX_GAPS + " gaps between its batches; send the missing rows first");
        }
        return new ImportJob(ref, more, total, false, namespaces, plan, stage);
    }

    /** With {@code whole}, the batch is all of the job. */
    public ImportJob receive(RowBatch batch, boolean whole) {
        ImportJob after = receive(batch.firstRow(), batch.size());
        return whole ? after.finish(batch.size(), RowCounts.ZERO) : after;
    }

    /** The time of a batch's rows that give none. */
    public ExportTime timeOf(ImportRequest request) {
        return plan != null && plan.isSnapshot()
                ? plan.asOf()
                : requireNonNullElse(request.asOf(), new ExportTime(ref.began(), false));
    }

    /** {@code counted} may include rows of a batch whose sender got no answer. */
    public ImportJob finish(long rows, RowCounts counted) {
        refuseIfCancelled();
        if (total != null && total != rows) {
            throw conflict("was already finished at " + total + " rows");
        }
        long highest = Math.max(received.highest(), counted.sum());
        if (total == null && highest > rows) {
            throw conflict("already has row " + highest + ", so it can't end at " + rows);
        }
        return new ImportJob(ref, received, rows, false, namespaces, plan, stage);
    }

    /**
     * The job after a batch that asks for this, and whose rows are for these namespaces among others. A snapshot, and a job
     * for a namespace with a guard, is for that namespace alone.
     */
    public ImportJob accept(ImportRequest request, List<Namespace> known) {
        if (plan == null) {
            boolean plain = requireNonNullElse(request.mode(), ImportMode.UPSERT) == ImportMode.UPSERT
                    && known.stream().allMatch(namespace -> namespace.maxCleared() == null);
            if (!plain) {
                throw conflict(
                        "began while the fleet had a node of an older release, so it can have no mode and no guard; use a new job name");
            }
            return this;
        }
        plan.conflictWith(request).ifPresent(complaint -> {
            throw conflict(complaint);
        });
        Optional<Namespace> only = known.stream()
                .filter(namespace -> plan.isSnapshot() || (namespace.maxCleared() != null && total == null))
                .findFirst();
        if (!plan.hasSteps() && only.isEmpty()) {
            return this;
        }
        if (namespace().isEmpty() || (plan.incarnation() == null && only.isEmpty())) {
            throw Problems.malformed(
                    plan.isSnapshot()
                            ? "a snapshot is of one namespace that exists; give it as the import's namespace, and send no rows for others"
                            : "a namespace with max_cleared needs an import of its own, with no rows for other namespaces");
        }
        return new ImportJob(
                ref,
                received,
                total,
                cancelled,
                namespaces,
                only.map(plan::forOnly).orElse(plan),
                stage);
    }

    /** Its namespace, if it has only one. */
    public Optional<String> namespace() {
        return namespaces.size() == 1 && !isFor(ANY_NAMESPACE) ? Optional.of(namespaces.get(0)) : Optional.empty();
    }

    /** Those that it may have rows for. A job of too many to list may be for any of {@code all}. */
    public Collection<String> namespacesAmong(Set<String> all) {
        return isFor(ANY_NAMESPACE) ? all : namespaces;
    }

    private boolean isFor(String namespace) {
        return namespaces.contains(namespace);
    }

    /** A job that is done stays done. {@code reason} is null if a user asked. */
    public ImportJob cancel(RowCounts counted, @Nullable String reason) {
        if (isStopped() || isDone(counted)) {
            return this;
        }
        if (stage.phase() == ImportStage.Phase.DELETING && reason == null) {
            throw conflict("is complete and is already deleting; undo it to stop it and restore what it has deleted");
        }
        ImportStage next = plan != null && plan.hasSteps() ? stage.enter(ImportStage.Phase.STOPPING, reason) : stage;
        return new ImportJob(ref, received, total, true, namespaces, plan, next);
    }

    public ImportJob abandon() {
        return cancel(RowCounts.ZERO, "its namespace was deleted");
    }

    /**
     * A repeat changes nothing, so a second hold must be named. The time for an undo starts again, since the job has yet to
     * do what was approved.
     */
    public ImportJob approve(@Nullable String hold, Instant now) {
        if (stage.phase().isHeld()) {
            if (hold == null ? stage.approved() : !hold.equals(stage.phase().hold())) {
                throw conflict("is now held before " + stage.phase().hold() + ", because " + stage.reason()
                        + ". To approve that, name it with --hold "
                        + stage.phase().hold() + ", or ?hold over HTTP");
            }
            return new ImportJob(
                    ref,
                    received,
                    total,
                    cancelled,
                    namespaces,
                    requireNonNull(plan).undoableFrom(now, ref),
                    stage.approve());
        }
        if (stage.approved() && !isStopped()) {
            return this;
        }
        throw conflict(
                isStopped() ? "was cancelled or undone, so it can't go on" : "is not held, so it needs no approval");
    }

    /** A job that is cancelled, or being undone, writes no more. */
    @JsonIgnore
    public boolean isStopped() {
        return cancelled || stage.undo() != null;
    }

    /** It also stops the job. A repeat tries again for the documents that were kept, if there are any. */
    public ImportJob undo(RowCounts counted, String by, Instant now) {
        if (plan == null || plan.dryRun()) {
            throw conflict(
                    plan == null
                            ? "began while the fleet had a node of an older release, so nothing was kept to undo it"
                            : "is a dry run, so it has written nothing");
        }
        ImportStage.UndoCount undo = stage.undo();
        if (undo != null && (stage.phase() != ImportStage.Phase.UNDONE || undo.kept() == 0)) {
            return this;
        }
        if (now.isAfter(plan.undoUntil())) {
            throw conflict("could be undone only until " + plan.undoUntil());
        }
        return new ImportJob(
                ref,
                received,
                total,
                cancelled || (undo == null && !isDone(counted)),
                namespaces,
                plan,
                stage.startUndo(by));
    }

    public ImportJob with(ImportStage next) {
        return new ImportJob(ref, received, total, cancelled, namespaces, plan, next);
    }

    /** With the stage, and any cancel, that a step has decided on. */
    public ImportJob advancedTo(ImportJob next) {
        return new ImportJob(ref, received, total, cancelled || next.cancelled, namespaces, plan, next.stage);
    }

    /** Whether it is finished, and each of its rows has been written or set aside. */
    public boolean hasEveryRow(JobCounts counted) {
        return total != null && counted.seen() >= total;
    }

    /** Whether every row has come, and so few lack a result that the rest will soon have one. */
    public boolean hasFewRowsLeft(JobCounts counted) {
        return total != null && received.count() >= total && total - counted.seen() <= FEW_ROWS;
    }

    /** Whether a step task has work, or must wait for the rows. */
    public boolean needsSteps() {
        return switch (stage.phase()) {
            case ROWS -> total != null && plan != null && plan.hasSteps();
            case HELD_BEFORE_WRITING, HELD_BEFORE_DELETING, ENDED, UNDONE -> false;
            default -> true;
        };
    }

    /** Whether the row should still be written. */
    public boolean shouldWrite(long row) {
        return !cancelled && stage.phase() == ImportStage.Phase.ROWS && (total == null || row <= total);
    }

    boolean isDone(RowCounts counted) {
        if (plan != null && plan.hasSteps()) {
            return stage.phase() == ImportStage.Phase.ENDED;
        }
        return total != null && counted.sum() >= total;
    }

    private void refuseIfCancelled() {
        if (isStopped()) {
            throw conflict((stage.undo() == null ? "was cancelled" : "was undone") + "; use a new job name");
        }
    }

    private TiffinException conflict(String complaint) {
        return Problems.conflict("the import " + Problems.quote(ref.id()) + " " + complaint);
    }
}
