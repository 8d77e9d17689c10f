package dev.tiffin.tasks.checkpoint;

/** What a commit says of a checkpoint that is too large for it. */
public record CheckpointPointer(Summary summary, Chain chain) {
    /**
     * Enough to measure and trim the partition without reading the checkpoint.
     *
     * @param unfinished how many tasks below the frontier are, the deferred ones too
     */
    public record Summary(
            long offset, long frontier, long deferred, long unfinished, boolean ranInNode, boolean defersFlowTasks) {}

    /**
     * The first so many records with this id, which lie at or after {@code from} in the checkpoint topic. One owner writes
     * a chain and only adds to it, so neither a former owner nor a write that was never committed can change what this names.
     */
    public record Chain(long id, long from, int records) {
        /** Every record below this offset is of this chain or an older one. */
        public long end() {
            return from + records;
        }
    }
}
