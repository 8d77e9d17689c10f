package dev.tiffin.imports.jobs;

import dev.tiffin.api.Task;
import dev.tiffin.api.TaskType;
import dev.tiffin.api.TiffinException;
import dev.tiffin.documents.model.ImportMode;
import dev.tiffin.imports.model.ExportTime;
import dev.tiffin.imports.model.ImportChunk;
import dev.tiffin.imports.model.ImportJob;
import dev.tiffin.imports.model.ImportPlan;
import dev.tiffin.imports.model.ImportRequest;
import dev.tiffin.imports.model.RowBatch;
import dev.tiffin.imports.model.SourceDigest;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.calls.PartialBatchSubmitter;
import dev.tiffin.platform.json.Problems;
import io.vertx.core.Future;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Takes batches of rows into Kafka. Each job is a group of the queue, so jobs take turns. Safe on any thread. */
public final class ImportSubmitter {
    public static final TaskType<byte[]> CHUNK = TaskType.of("tiffin.imports", "chunk", byte[].class);

    private final ImportJobs jobs;
    private final ImportAdmission admission;
    private final ImportCommands commands;
    private final PartialBatchSubmitter tasks;

    /** The rows of one request, the namespaces that they are for, and their source if the sender named it. */
    public record Upload(
            RowBatch rows, Set<String> namespaces, @Nullable SourceDigest source) {
        public Upload(RowBatch rows, Set<String> namespaces) {
            this(rows, namespaces, null);
        }
    }

    public ImportSubmitter(
            ImportJobs jobs, ImportAdmission admission, ImportCommands commands, PartialBatchSubmitter tasks) {
        this.jobs = jobs;
        this.admission = admission;
        this.commands = commands;
        this.tasks = tasks;
    }

    /**
     * Adds rows to the named job, and gives its id. After any failure it is safe to send them again. With no name they are a
     * whole job, which a failure cancels, since its sender can't resume it.
     */
    public Future<String> submit(@Nullable String name, Upload upload, ImportRequest request, ImportAccess access) {
        return admission.admit(name, upload, request, access).compose(job -> {
            String id = job.ref().id();
            Future<?> sent = Futures.attempt(() -> send(job, upload.rows, job.timeOf(request), name == null));
            return (name == null ? sent.onFailure(failure -> commands.cancel(id, access)) : sent).map(id);
        });
    }

    private Future<?> send(ImportJob job, RowBatch batch, ExportTime asOf, boolean whole) {
        UnaryOperator<ImportJob> receiveAll = before -> before.receive(batch, whole);
        // Rows that the job can't take are refused here, before any is stored.
        List<RowBatch> unsent = receiveAll.apply(job).equals(job)
                ? List.of()
                : batch.split(ImportChunk.MAX_BYTES).stream()
                        .filter(part -> !job.received().contains(part))
                        .toList();
        return jobs.progress(job.ref())
                .recordChecksums(batch)
                .compose(recorded -> unsent.isEmpty() ? Future.succeededFuture() : submitChunks(job, unsent, asOf))
                .compose(submitted -> commands.change(job, receiveAll).recover(ImportSubmitter::outcomeUnknown));
    }

    /** If only some parts are stored, the job notes those, so that sending the batch again repeats none. */
    private Future<Void> submitChunks(ImportJob job, List<RowBatch> parts, ExportTime asOf) {
        ImportJob.Ref ref = job.ref();
        ImportPlan plan = job.plan();
        List<Task<byte[]>> chunks = parts.stream()
                .map(part -> CHUNK.task(
                                new ImportChunk(ref, asOf, part, plan != null && plan.mode() == ImportMode.MERGE)
                                        .bytes())
                        .withId(ref.id() + "/" + part.firstRow()))
                // A node of the first release can't read a task that has a group.
                .map(chunk -> plan != null ? chunk.withGroup(ref.id()) : chunk)
                // A row that a later one for its document overtakes is stale, and a merge would lose its fields.
                .map(chunk -> plan != null && plan.mode() == ImportMode.MERGE ? chunk.withKey(ref.id()) : chunk)
                .toList();
        return tasks.submitEach(chunks)
                .compose(results -> Future.join(results).<Void>mapEmpty().recover(failure -> {
                    List<RowBatch> stored = IntStream.range(0, parts.size())
                            .filter(i -> results.get(i).succeeded())
                            .mapToObj(parts::get)
                            .toList();
                    return stored.isEmpty()
                            ? Future.failedFuture(Problems.ofWrite(failure))
                            : jobs.change(job, before -> receive(before, stored))
                                    .transform(noted -> outcomeUnknown(failure));
                }));
    }

    private static ImportJob receive(ImportJob job, List<RowBatch> parts) {
        for (RowBatch part : parts) {
            job = job.receive(part.firstRow(), part.size());
        }
        return job;
    }

    /** Kafka has the rows, so whatever went wrong, they may be written. */
    private static <T> Future<T> outcomeUnknown(Throwable failure) {
        TiffinException problem = Problems.of(failure);
        return Future.failedFuture(new TiffinException(
                problem.status(), problem.getMessage(), List.of(), TiffinException.WriteOutcome.UNKNOWN, problem));
    }
}
