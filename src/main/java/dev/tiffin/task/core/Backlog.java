package dev.tiffin.task.core;

import java.util.BitSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The tasks of one key or name that were left in Kafka: all of them from {@code start} up to the ledger's frontier. */
final class Backlog {
    private static final int FILTER_BITS = 1 << 20;
    private static final int PROBES = 4;

    final boolean ofKey;
    final long hash;
    long start;
    /** While a catch-up read is being applied: this backlog moves along with it. */
    boolean scanning;
    /** For a key: some of its tasks were in memory, and were given back to make the commits smaller. */
    boolean wasCut;

    /** When it may ask for its next catch-up read. The longest overdue goes first. */
    long turnAt;
    /** For a name: a Bloom filter of the keys in the backlog. A false hit only makes a key wait. */
    private @Nullable BitSet keys;

    Backlog(boolean ofKey, long hash, long start) {
        this.ofKey = ofKey;
        this.hash = hash;
        this.start = start;
    }

    static Backlog of(Checkpoint.Lane lane) {
        Backlog backlog = new Backlog(lane.kind() == Checkpoint.Kind.KEY, lane.hash(), lane.start());
        backlog.keys = lane.kind() == Checkpoint.Kind.KEYED_NAME ? new BitSet() : null;
        return backlog;
    }

    Checkpoint.Lane lane() {
        return new Checkpoint.Lane(
                ofKey ? Checkpoint.Kind.KEY : hasKeys() ? Checkpoint.Kind.KEYED_NAME : Checkpoint.Kind.NAME,
                hash,
                start);
    }

    /** Leaves the rest, from this offset on, for a later read. */
    void stopAt(long offset) {
        start = offset;
        scanning = false;
    }

    boolean hasKeys() {
        return keys != null;
    }

    void addKey(long keyHash) {
        if (keys == null) {
            keys = new BitSet();
        }
        for (int probe = 0; probe < PROBES; probe++) {
            keys.set(bit(keyHash, probe));
        }
    }

    boolean mayHoldKey(long keyHash) {
        BitSet filter = keys;
        return filter != null && IntStream.range(0, PROBES).allMatch(probe -> filter.get(bit(keyHash, probe)));
    }

    private static int bit(long keyHash, int probe) {
        return (int) (keyHash + probe * (keyHash >>> 32 | 1)) & (FILTER_BITS - 1);
    }
}
