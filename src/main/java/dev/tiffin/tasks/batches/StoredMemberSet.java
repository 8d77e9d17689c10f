package dev.tiffin.tasks.batches;

import dev.tiffin.platform.async.Futures;
import dev.tiffin.tasks.batches.Batch.Definition;
import dev.tiffin.tasks.batches.Batch.Tally;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.List;

/**
 * One node's copy of a batch's ended members. The copy is always the first {@code segments} segments plus the {@code
 * recent} members, also after a call that failed. A segment never changes and holds only true ends, so any number of
 * nodes may add to one batch: the one that finds a number taken reads that segment, and tries the next.
 *
 * <p>One call at a time may use it.
 */
final class StoredMemberSet {
    /** Up to this many stay in the batch's head, so that a small or slow batch costs one write for each count. */
    private static final int MAX_RECENT = 64;

    private static final int MAX_SEGMENT = 8192;

    private final Vertx vertx;
    private final BatchStore store;
    private final Definition batch;
    private final MemberSet members = new MemberSet();
    private List<EndedMember> recent = new ArrayList<>();
    private int segments;

    StoredMemberSet(Vertx vertx, BatchStore store, Definition batch) {
        this.vertx = vertx;
        this.store = store;
        this.batch = batch;
    }

    /** Returns a tally with all that {@code stored} has and these members. The segments that it names are durable. */
    Future<Tally> add(Tally stored, List<EndedMember> ended) {
        return Futures.repeat(() -> segments < stored.segments() ? readSegments() : Future.succeededFuture(false))
                .compose(read -> offLoop(() -> {
                    EndedMember.unpack(stored.recent()).forEach(this::addRecent);
                    ended.forEach(this::addRecent);
                }))
                .compose(added -> Futures.repeat(
                        () -> recent.size() > MAX_RECENT ? writeSegment() : Future.succeededFuture(false)))
                .map(written -> new Tally(members.counts(), segments, EndedMember.pack(recent)));
    }

    long bytes() {
        return members.bytes();
    }

    private void addRecent(EndedMember member) {
        if (members.add(member)) {
            recent.add(member);
        }
    }

    private Future<Boolean> readSegments() {
        return store.segments(batch, segments)
                .compose(read -> offLoop(() -> {
                    read.forEach(segment -> EndedMember.unpack(segment).forEach(members::add));
                    segments += read.size();
                }));
    }

    private Future<Boolean> writeSegment() {
        int count = Math.min(MAX_SEGMENT, recent.size());
        return store.addSegment(batch, segments, recent.subList(0, count)).compose(written -> {
            if (!written) {
                return readSegments();
            }
            recent = new ArrayList<>(recent.subList(count, recent.size()));
            segments++;
            return Future.succeededFuture(true);
        });
    }

    /** Any member may make the set grow, which takes too long for an event loop. */
    private Future<Boolean> offLoop(Runnable work) {
        return vertx.executeBlocking(
                () -> {
                    work.run();
                    return true;
                },
                false);
    }
}
