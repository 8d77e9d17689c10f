package dev.tiffin.imports.jobs;

import static dev.tiffin.imports.jobs.ImportJobs.MAX_PARALLEL_CALLS;
import static dev.tiffin.imports.model.ImportJob.FORMAT;
import static java.util.Objects.requireNonNull;

import dev.tiffin.imports.model.AbsentPage;
import dev.tiffin.imports.model.BlockCounts;
import dev.tiffin.imports.model.ImportJob;
import dev.tiffin.imports.model.ImportRow;
import dev.tiffin.imports.model.JobCounts;
import dev.tiffin.imports.model.RejectedRow;
import dev.tiffin.imports.model.RowBatch;
import dev.tiffin.imports.model.RowChecksums;
import dev.tiffin.imports.model.RowKeys;
import dev.tiffin.imports.model.RowResultBlock;
import dev.tiffin.imports.model.SourceDigest;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.input.Page;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.platform.store.StateTable;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;

/** What is stored about the rows of one job: their checksums, their documents, their results and the counts of those. Every change may be repeated. */
public final class ImportProgress {
    /** Bounds the reads for one page of rejects, which may therefore be short. */
    private static final int MAX_BLOCKS_PER_PAGE = 32;

    private final ImportJob.Ref job;
    private final StateTable<SourceDigest> source;
    private final StateTable<RowChecksums> checksums;
    private final StateTable<RowResultBlock> blocks;
    private final StateTable<BlockCounts> blockCounts;

    private final StateTable<RowKeys> keys;
    private final StateTable<AbsentPage> absent;

    /** {@code suffix} is empty for the job's own rows. */
    ImportProgress(StateStore store, ImportJob.Ref job, String suffix) {
        this.job = job;
        String prefix = "imports/" + job.id() + "/" + job.began().toEpochMilli() + suffix;
        keys = new StateTable<>(
                store,
                prefix + "/keys",
                FORMAT.formatByteThenJson(RowKeys.class).gzipped());
        absent = new StateTable<>(
                store,
                prefix + "/absent",
                FORMAT.formatByteThenJson(AbsentPage.class).gzipped());
        source = new StateTable<>(store, prefix + "/source", FORMAT.formatByteThenJson(SourceDigest.class));
        checksums = new StateTable<>(store, prefix + "/checksums", FORMAT.formatByteThenJson(RowChecksums.class));
        blocks = new StateTable<>(store, prefix + "/blocks", FORMAT.formatByteThenJson(RowResultBlock.class));
        blockCounts = new StateTable<>(store, prefix + "/tallies", FORMAT.formatByteThenJson(BlockCounts.class));
    }

    /**
     * Fails with a 409 if the job was begun from another source. Only a job that has no rows yet takes this one as its
     * own, since the sender of earlier rows may have named none.
     */
    Future<?> requireSource(SourceDigest given, boolean hasRows) {
        return hasRows
                ? source.get("0").map(known -> known.map(first -> first.requireSame(job.id(), given)))
                : update(source, 0, given, first -> first.requireSame(job.id(), given));
    }

    /** Ties each row's number to its content, or fails with a 409 if the number is taken by another. */
    Future<?> recordChecksums(RowBatch batch) {
        List<RowBatch> parts = batch.split(Long.MAX_VALUE);
        // A batch of the wrong file must take no numbers, or the right file could never be resumed.
        Future<?> compared =
                Futures.mapBounded(parts.size() == 1 ? List.of() : parts, MAX_PARALLEL_CALLS, this::compare);
        return compared.compose(same -> Futures.mapBounded(
                parts,
                MAX_PARALLEL_CALLS,
                part -> update(checksums, part.block(), RowChecksums.none(), known -> known.with(job.id(), part))));
    }

    private Future<Optional<RowChecksums>> compare(RowBatch part) {
        return checksums.get(Long.toString(part.block())).map(known -> known.map(sums -> sums.with(job.id(), part)));
    }

    /** The rows are of one block. */
    Future<?> recordKeys(SortedMap<Long, ImportRow> rows) {
        long block = RowResultBlock.numberOf(rows.firstKey());
        return keys.update(inOrder(block), job.expires(), RowKeys.none(block), known -> known.with(rows));
    }

    /** Up to {@code limit} blocks that have keys, from this one on. Fewer means that there are no more. */
    public Future<List<RowKeys>> keysFrom(long block, int limit) {
        return keys.store()
                .list(keys.partition(), block == 0 ? null : inOrder(block - 1), limit)
                .map(items -> items.stream()
                        .map(item -> keys.codec().decode(item.value()))
                        .toList());
    }

    private static String inOrder(long block) {
        return HexFormat.of().toHexDigits(block);
    }

    /** Gives the page of this number that is then stored, which another node may have found first. */
    public Future<AbsentPage> recordAbsent(long number, AbsentPage page) {
        return update(absent, number, page, stored -> stored);
    }

    public Future<AbsentPage> absentPage(long number) {
        return absent.get(Long.toString(number)).map(Optional::orElseThrow);
    }

    public Future<RowResultBlock> block(long number) {
        return blocks.get(Long.toString(number)).map(block -> block.orElse(RowResultBlock.EMPTY));
    }

    /** With no results, this repairs the block's counts after a crash between the two writes. */
    public Future<?> recordResults(long number, List<RowResultBlock.RowResult> results) {
        long item = BlockCounts.numberOf(number);
        return blocks.updateAsync(Long.toString(number), (next, was) -> job.expires(), stored -> {
                    RowResultBlock block = stored.orElse(RowResultBlock.EMPTY);
                    // The block stays small, however many grants its rows take.
                    Future<Integer> counted = block.uncounted().isEmpty()
                            ? Future.succeededFuture(0)
                            : blockCounts
                                    .get(Long.toString(item))
                                    .map(counts ->
                                            counts.orElse(BlockCounts.EMPTY).revisionOf(number));
                    return counted.map(revision -> Optional.of(block.with(results, revision)));
                })
                .compose(block ->
                        update(blockCounts, item, BlockCounts.EMPTY, was -> was.with(number, block.orElseThrow())));
    }

    private <T> Future<T> update(StateTable<T> table, long key, T absent, UnaryOperator<T> change) {
        return table.update(Long.toString(key), job.expires(), absent, change);
    }

    public Future<JobCounts> counts() {
        AtomicReference<JobCounts> sum = new AtomicReference<>(JobCounts.ZERO);
        return blockCounts
                .forEach(item -> sum.accumulateAndGet(item.sum(), JobCounts::plus))
                .map(done -> requireNonNull(sum.get()));
    }

    /** Up to {@code limit} rejects that follow the row {@code after}, in order. */
    Future<Page<RejectedRow>> rejects(long after, int limit) {
        NavigableMap<Long, Long> rejected = new TreeMap<>();
        return blockCounts
                .forEach(item -> item.blocks().forEach((block, counts) -> {
                    if (counts.rejected() > 0 && block >= RowResultBlock.numberOf(after + 1)) {
                        rejected.put(block, counts.rejected());
                    }
                }))
                .compose(listed ->
                        Futures.mapBounded(takeBlocksForPage(rejected, limit), MAX_PARALLEL_CALLS, this::block))
                .map(read -> {
                    List<RejectedRow> found = read.stream()
                            .flatMap(block -> block.rejects().stream())
                            .filter(reject -> reject.row() > after)
                            .toList();
                    List<RejectedRow> items = found.subList(0, Math.min(limit, found.size()));
                    boolean more = found.size() > limit || !rejected.isEmpty();
                    String next =
                            more ? Long.toString(items.get(items.size() - 1).row()) : null;
                    return Page.of(items, next);
                });
    }

    /** Removes and returns the first blocks. The first one's rejects don't count, as the cursor may be past them. */
    private static List<Long> takeBlocksForPage(NavigableMap<Long, Long> rejected, int limit) {
        List<Long> taken = new ArrayList<>();
        long rejects = 0;
        while (!rejected.isEmpty() && rejects < limit && taken.size() < MAX_BLOCKS_PER_PAGE) {
            Map.Entry<Long, Long> next = rejected.pollFirstEntry();
            rejects += taken.isEmpty() ? 0 : next.getValue();
            taken.add(next.getKey());
        }
        return taken;
    }
}
