package dev.tiffin.imports.jobs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tiffin.documents.model.DocumentAuthor;
import dev.tiffin.documents.model.ImportMode;
import dev.tiffin.documents.write.HeldRows;
import dev.tiffin.documents.write.ImportRowWriter;
import dev.tiffin.documents.write.ImportWrite;
import dev.tiffin.imports.model.ExportTime;
import dev.tiffin.imports.model.ImportChunk;
import dev.tiffin.imports.model.ImportEffects;
import dev.tiffin.imports.model.ImportJob;
import dev.tiffin.imports.model.ImportPlan;
import dev.tiffin.imports.model.ImportRow;
import dev.tiffin.imports.model.RejectedRow;
import dev.tiffin.imports.model.RowResultBlock.RowResult;
import dev.tiffin.imports.model.RowResultBlock.RowStatus;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.json.Json;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Checks rows, gives them to the {@link ImportRowWriter}, and says what became of each. Safe on any thread. */
public final class ImportRowApplier {
    private static final int HELD_ROWS_AT_ONCE = 32;

    private final RowSchemaChecker checker;
    private final ImportRowWriter writer;
    private final HeldRows heldRows;

    public ImportRowApplier(RowSchemaChecker checker, ImportRowWriter writer, HeldRows heldRows) {
        this.checker = checker;
        this.writer = writer;
        this.heldRows = heldRows;
    }

    /** What the writer needs to know of a job's rows that have this time. */
    public static ImportWrite writeOf(ImportJob job, ExportTime asOf, boolean merges) {
        ImportPlan plan = job.plan();
        return new ImportWrite(
                job.ref().rank(),
                new DocumentAuthor(plan == null ? "" : plan.by(), job.ref().id()),
                plan != null ? plan.mode() : merges ? ImportMode.MERGE : ImportMode.UPSERT,
                asOf.at(),
                plan == null ? null : plan.undoWindow());
    }

    /** Like the two that follow, it first encodes the rows, so it is not for an event loop. */
    public Future<List<RowResult>> write(ImportWrite write, ExportTime asOf, SortedMap<Long, ImportRow> rows) {
        return apply(write, asOf, rows, valid -> writer.write(write, valid).map(results -> resultsOf(valid, results)));
    }

    Future<List<RowResult>> dryRun(ImportWrite write, ExportTime asOf, SortedMap<Long, ImportRow> rows) {
        return apply(write, asOf, rows, valid -> writer.dryRun(write, valid).map(results -> resultsOf(valid, results)));
    }

    /** Sets aside the chunk's rows that would be stored, and gives the others their final results. */
    Future<List<RowResult>> hold(ImportWrite write, ImportChunk chunk, SortedMap<Long, ImportRow> rows) {
        return apply(
                write,
                chunk.asOf(),
                rows,
                valid -> writer.check(write, valid).compose(results -> {
                    List<ImportRowWriter.Row> held = new ArrayList<>();
                    List<RowResult> all = new ArrayList<>();
                    for (int i = 0; i < valid.size(); i++) {
                        // What a merge's row comes to depends on the rows before it.
                        if (results.get(i).stores()
                                || (chunk.merges() && results.get(i).status() != ImportRowWriter.Status.STALE)) {
                            held.add(valid.get(i));
                        } else {
                            all.add(resultOf(valid.get(i), results.get(i)));
                        }
                    }
                    // An earlier try may have set a row aside just after its customer's erasure.
                    List<HeldRows.Key> maybeErased = IntStream.range(0, valid.size())
                            .filter(i -> results.get(i).status() == ImportRowWriter.Status.STALE
                                    && !results.get(i).existed())
                            .mapToObj(i -> new HeldRows.Key(
                                    valid.get(i).customerId(),
                                    write.job(),
                                    valid.get(i).number()))
                            .toList();
                    return Futures.mapBounded(maybeErased, HELD_ROWS_AT_ONCE, heldRows::remove)
                            .compose(removed -> setAside(write, chunk, held))
                            .map(more ->
                                    Stream.concat(all.stream(), more.stream()).toList());
                }));
    }

    /** The second look finds the customers who were erased before their rows were in place. */
    private Future<List<RowResult>> setAside(ImportWrite write, ImportChunk chunk, List<ImportRowWriter.Row> rows) {
        Function<ImportRowWriter.Row, HeldRows.Key> key =
                row -> new HeldRows.Key(row.customerId(), write.job(), row.number());
        return Futures.mapBounded(
                        rows,
                        HELD_ROWS_AT_ONCE,
                        row -> heldRows.put(
                                key.apply(row),
                                chunk.only(row.number()).bytes(),
                                chunk.job().expires()))
                .compose(stored -> writer.dryRun(write, rows))
                .compose(results -> Futures.mapBounded(
                        IntStream.range(0, rows.size()).boxed().toList(), HELD_ROWS_AT_ONCE, i -> {
                            RowResult result = resultOf(rows.get(i), results.get(i));
                            return result.status() == RowStatus.STALE
                                    ? heldRows.remove(key.apply(rows.get(i))).map(result)
                                    : Future.succeededFuture(
                                            new RowResult(result.row(), RowStatus.HELD, null, result.effects()));
                        }));
    }

    private Future<List<RowResult>> apply(
            ImportWrite write,
            ExportTime asOf,
            SortedMap<Long, ImportRow> rows,
            Function<List<ImportRowWriter.Row>, Future<List<RowResult>>> use) {
        Map<Long, byte[]> documents = new HashMap<>();
        rows.forEach((number, row) -> {
            if (row instanceof ImportRow.Change change && change.data() != null) {
                documents.put(number, Json.bytes(change.data()));
            }
        });
        return checker.check(rows, write.mode() == ImportMode.MERGE).compose(checked -> {
            // A snapshot deletes only once it is complete and within max_deleted, so such a row just leaves its
            // customer out.
            Map<Boolean, List<RowSchemaChecker.ValidRow>> leftOut = checked.valid().values().stream()
                    .collect(Collectors.partitioningBy(row ->
                            write.mode() == ImportMode.SNAPSHOT && row.change().data() == null));
            List<RowResult> settled = Stream.concat(
                            checked.rejected().values().stream().map(RowResult::of),
                            requireNonNull(leftOut.get(true)).stream()
                                    .map(row -> RowResult.of(row.number(), RowStatus.UNCHANGED)))
                    .toList();
            List<ImportRowWriter.Row> valid = requireNonNull(leftOut.get(false)).stream()
                    .map(row -> new ImportRowWriter.Row(
                            row.change().customerId(),
                            row.namespace(),
                            documents.get(row.number()),
                            requireNonNullElse(row.change().updatedAt(), asOf.at()),
                            row.change().updatedAt() != null || asOf.stated(),
                            row.number(),
                            false))
                    .toList();
            Future<List<RowResult>> results = valid.isEmpty() ? Future.succeededFuture(List.of()) : use.apply(valid);
            return results.map(
                    some -> Stream.concat(settled.stream(), some.stream()).toList());
        });
    }

    public static List<RowResult> resultsOf(List<ImportRowWriter.Row> rows, List<ImportRowWriter.Result> results) {
        return IntStream.range(0, rows.size())
                .mapToObj(i -> resultOf(rows.get(i), results.get(i)))
                .toList();
    }

    private static RowResult resultOf(ImportRowWriter.Row row, ImportRowWriter.Result result) {
        if (result.refusal() != null) {
            ImportRow.Invalid shortened = ImportRow.Invalid.of(row.customerId(), result.refusal());
            return RowResult.of(new RejectedRow(row.number(), shortened.customerId(), shortened.cause()));
        }
        if (result.status() == ImportRowWriter.Status.STALE) {
            return RowResult.of(row.number(), RowStatus.STALE);
        }
        boolean written = result.status() == ImportRowWriter.Status.WRITTEN;
        boolean stays = result.existed() && result.exists();
        ImportEffects effects = new ImportEffects(
                written && result.exists() && !result.existed() ? 1 : 0,
                written && stays ? 1 : 0,
                written && !result.exists() ? 1 : 0,
                stays ? 1 : 0,
                result.lostFields().stream().collect(Collectors.toMap(field -> field, field -> 1L)));
        return new RowResult(row.number(), written ? RowStatus.WRITTEN : RowStatus.UNCHANGED, null, effects);
    }
}
