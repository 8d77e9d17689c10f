package dev.tiffin.tasks.batches;

import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.input.Page;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.json.StoredCodec;
import dev.tiffin.platform.json.StoredFormat;
import dev.tiffin.platform.store.StateItem;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.platform.store.StateTable;
import dev.tiffin.tasks.batches.Batch.Definition;
import dev.tiffin.tasks.model.BinaryReader;
import dev.tiffin.tasks.model.BinaryWriter;
import io.vertx.core.Future;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The items of each batch: its head, its callback, the segments that list its ended members, and its entries in two
 * indexes. Every item expires, so nothing that a crash leaves behind stays for good. Safe on any thread.
 *
 * @param retention how long a finished batch can be read, and its id not be used again
 */
public record BatchStore(StateStore store, Clock clock, Duration retention) {
    private static final StoredFormat FORMAT = new StoredFormat("a batch", 1);
    private static final StoredCodec<Batch> HEAD = FORMAT.json(Batch.class);
    private static final StoredCodec<IndexEntry> ENTRY = FORMAT.json(IndexEntry.class);
    private static final StoredCodec<byte[]> BLOCK = new StoredCodec<>(BatchStore::withFormat, BatchStore::content);
    private static final String ALL = "batches";
    private static final String UNFINISHED = "batches-unfinished";
    private static final String CALLBACK = "then";
    private static final int SEGMENTS_PER_READ = 32;
    private static final int AT_ONCE = 16;

    /** It is written before the head, so its batch may never have come to exist. */
    record IndexEntry(String id, String incarnation, Instant createdAt) {
        static IndexEntry of(Definition batch) {
            return new IndexEntry(batch.id(), batch.incarnation(), batch.createdAt());
        }

        String key() {
            return id + '\u0001' + incarnation;
        }
    }

    Instant now() {
        return Instant.ofEpochMilli(clock.millis());
    }

    Future<Optional<Batch>> get(String id) {
        return head(id).get(StateTable.ONLY_KEY).map(stored -> stored.map(batch -> batch.at(now())));
    }

    Future<Optional<Batch>> get(IndexEntry entry) {
        return get(entry.id())
                .map(found ->
                        found.filter(batch -> batch.definition().incarnation().equals(entry.incarnation())));
    }

    /** Returns the batch that then has the id, which is another if that came first. */
    Future<Batch> create(Definition batch, byte[] callback) {
        Instant expires = lastExpiry(batch);
        IndexEntry entry = IndexEntry.of(batch);
        return Future.all(
                        callbackOf(batch).overwrite(CALLBACK, callback, expires),
                        index(ALL).overwrite(entry.key(), entry, expires),
                        index(UNFINISHED).overwrite(entry.key(), entry, expires))
                .compose(written ->
                        head(batch.id()).update(StateTable.ONLY_KEY, expires, Batch.opened(batch), first -> first));
    }

    /** {@code change} may run many times, also on its own result. It doesn't run if there is no such batch. */
    Future<Optional<Batch>> update(String id, Function<Batch, Future<Batch>> change) {
        return head(id).updateAsync(
                        StateTable.ONLY_KEY,
                        (next, before) -> expiry(next),
                        stored -> stored.isEmpty()
                                ? Future.succeededFuture(stored)
                                : change.apply(stored.get().at(now())).map(Optional::of));
    }

    /** The same for a change that asks nothing. It fails with a 404 if there is no such batch. */
    Future<Batch> change(String id, UnaryOperator<Batch> change) {
        return update(id, batch -> Future.succeededFuture(change.apply(batch)))
                .map(after -> after.orElseThrow(() -> Batch.unknown(id)));
    }

    Future<Optional<byte[]>> callback(Definition batch) {
        return callbackOf(batch).get(CALLBACK);
    }

    /** The next few segments from this number on, each as {@link EndedMember#pack} gave it. It fails if that one is gone. */
    Future<List<byte[]>> segments(Definition batch, int from) {
        return store.list(segmentsOf(batch), from == 0 ? null : segmentKey(from - 1), SEGMENTS_PER_READ)
                .map(items -> {
                    int last = from + items.size() - 1;
                    if (items.isEmpty() || !items.get(items.size() - 1).sort().equals(segmentKey(last))) {
                        throw Problems.unavailable(
                                "the store lacks some of the members of batch " + Problems.quote(batch.id()), null);
                    }
                    return items.stream()
                            .map(item -> BLOCK.decode(item.value()))
                            .toList();
                });
    }

    /** False if a segment has that number already. */
    Future<Boolean> addSegment(Definition batch, int number, List<EndedMember> members) {
        byte[] value = BLOCK.encode(EndedMember.pack(members));
        return store.put(new StateItem(segmentsOf(batch), segmentKey(number), 1, value, lastExpiry(batch)));
    }

    /** In the order of their ids. */
    Future<Page<IndexEntry>> page(boolean onlyUnfinished, Page.Query query) {
        return index(onlyUnfinished ? UNFINISHED : ALL).page(query);
    }

    /** Leaves of a finished batch only what shows it. Its entry among the unfinished goes last, so a sweep can resume. */
    Future<Void> removeWorkingItems(Batch finished) {
        Definition batch = finished.definition();
        IndexEntry entry = IndexEntry.of(batch);
        List<Integer> segments =
                IntStream.range(0, finished.tally().segments()).boxed().toList();
        return Future.all(
                        Futures.mapBounded(
                                segments, AT_ONCE, number -> store.delete(segmentsOf(batch), segmentKey(number))),
                        callbackOf(batch).delete(CALLBACK),
                        index(ALL).overwrite(entry.key(), entry, expiry(finished)))
                .compose(removed -> index(UNFINISHED).delete(entry.key()));
    }

    /** For an entry that has no batch. */
    Future<Void> remove(IndexEntry entry) {
        return index(ALL).delete(entry.key()).compose(gone -> index(UNFINISHED).delete(entry.key()));
    }

    private Instant expiry(Batch batch) {
        return batch.finished() ? batch.updatedAt().plus(retention) : lastExpiry(batch.definition());
    }

    private Instant lastExpiry(Definition batch) {
        return batch.timesOutAt().plus(retention);
    }

    /** Each has a partition of its own, so that no key is hot however many batches count at once. */
    private StateTable<Batch> head(String id) {
        return new StateTable<>(store, "batch/" + id, HEAD);
    }

    private StateTable<IndexEntry> index(String partition) {
        return new StateTable<>(store, partition, ENTRY);
    }

    private StateTable<byte[]> callbackOf(Definition batch) {
        return new StateTable<>(store, "batch-callback/" + batch.incarnation(), BLOCK);
    }

    private static String segmentsOf(Definition batch) {
        return "batch-members/" + batch.incarnation();
    }

    private static String segmentKey(int number) {
        return HexFormat.of().toHexDigits(number);
    }

    private static byte[] withFormat(byte[] content) {
        BinaryWriter out = new BinaryWriter();
        out.varint(FORMAT.version());
        out.block(content);
        return out.bytes();
    }

    private static byte[] content(byte[] stored) {
        BinaryReader in = new BinaryReader(stored);
        FORMAT.refuseNewer(in.varintAsInt());
        return in.block();
    }
}
