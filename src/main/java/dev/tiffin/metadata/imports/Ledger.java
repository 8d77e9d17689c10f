package dev.tiffin.metadata.imports;

import static java.util.Objects.requireNonNull;

import dev.tiffin.bus.Futures;
import dev.tiffin.metadata.imports.core.Batch;
import dev.tiffin.metadata.imports.core.Block;
import dev.tiffin.metadata.imports.core.Checksums;
import dev.tiffin.metadata.imports.core.Counts;
import dev.tiffin.metadata.imports.core.Job;
import dev.tiffin.metadata.imports.core.Reject;
import dev.tiffin.metadata.imports.core.Tally;
import dev.tiffin.state.StateStore;
import dev.tiffin.wire.Page;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;

/** The account of one job's rows. Every change to it may be repeated. */
final class Ledger {
    /** Bounds the reads for one page of rejects, which may therefore be short. */
    private static final int BLOCKS_A_PAGE = 32;

    private final String job;
    private final Shelf<Checksums> checksums;
    private final Shelf<Block> blocks;
    private final Shelf<Tally> tallies;

    Ledger(StateStore store, Job.Ref ref) {
        String prefix = "imports/" + ref.id() + "/" + ref.began().toEpochMilli();
        job = ref.id();
        checksums = new Shelf<>(store, prefix + "/checksums", Checksums.class, ref.expires());
        blocks = new Shelf<>(store, prefix + "/blocks", Block.class, ref.expires());
        tallies = new Shelf<>(store, prefix + "/tallies", Tally.class, ref.expires());
    }

    /** Ties each row's number to its content, or fails with a 409 if the number is taken by another. */
    Future<?> claim(Batch batch) {
        List<Batch> parts = batch.cut(Long.MAX_VALUE);
        // A batch of the wrong file must take no numbers, or the right file could never be resumed.
        Future<?> compared = parts.size() == 1
                ? Future.succeededFuture()
                : Futures.inTurns(
                        parts,
                        Shelf.AT_ONCE,
                        part -> checksums.get(key(part)).map(known -> known.map(sums -> sums.with(job, part))));
        return compared.compose(fit -> Futures.inTurns(
                parts,
                Shelf.AT_ONCE,
                part -> checksums.update(key(part), Checksums.none(), known -> known.with(job, part))));
    }

    private static String key(Batch part) {
        return Long.toString(Block.of(part.firstRow()));
    }

    Future<Block> block(long number) {
        return blocks.get(Long.toString(number)).map(block -> block.orElse(Block.EMPTY));
    }

    /** With no verdicts, this mends the tally after a crash between the two writes. */
    Future<?> settle(long number, List<Block.Verdict> verdicts) {
        return blocks.update(Long.toString(number), Block.EMPTY, block -> block.with(verdicts))
                .compose(block -> tallies.update(
                        Long.toString(Tally.of(number)), Tally.EMPTY, tally -> tally.with(number, block.counts())));
    }

    Future<Counts> counts() {
        AtomicReference<Counts> sum = new AtomicReference<>(Counts.ZERO);
        return tallies.forEach(tally -> sum.accumulateAndGet(tally.sum(), Counts::plus))
                .map(done -> requireNonNull(sum.get()));
    }

    /** Up to {@code limit} rejects that follow the row {@code after}, in order. */
    Future<Page<Reject>> rejects(long after, int limit) {
        NavigableMap<Long, Long> rejected = new TreeMap<>();
        return tallies.forEach(tally -> tally.blocks().forEach((block, counts) -> {
                    if (counts.rejected() > 0 && block >= Block.of(after + 1)) {
                        rejected.put(block, counts.rejected());
                    }
                }))
                .compose(listed -> Futures.inTurns(takeEnough(rejected, limit), Shelf.AT_ONCE, this::block))
                .map(read -> {
                    List<Reject> found = read.stream()
                            .flatMap(block -> block.rejects().stream())
                            .filter(reject -> reject.row() > after)
                            .toList();
                    List<Reject> items = found.subList(0, Math.min(limit, found.size()));
                    boolean more = found.size() > limit || !rejected.isEmpty();
                    return Page.of(
                            items,
                            more ? Long.toString(items.get(items.size() - 1).row()) : null);
                });
    }

    /** Removes and returns the first blocks. The very first counts for nothing: the cursor may be past its rejects. */
    private static List<Long> takeEnough(NavigableMap<Long, Long> rejected, int limit) {
        List<Long> taken = new ArrayList<>();
        long rejects = 0;
        while (!rejected.isEmpty() && rejects < limit && taken.size() < BLOCKS_A_PAGE) {
            Map.Entry<Long, Long> next = rejected.pollFirstEntry();
            rejects += taken.isEmpty() ? 0 : next.getValue();
            taken.add(next.getKey());
        }
        return taken;
    }
}
