package dev.tiffin.tasks.scheduler;

/**
 * What, outside a queue, limits how much its partitions may hold.
 *
 * @param memoryFull tasks fill the node's memory, so keys and names that can't run keep only their floors in it
 * @param stuckEntriesFull the node has no room for more keys' backlogs and evicted tasks, so partitions with many stop reading
 * @param laneBacklogsFull the same, for lanes' backlogs and the keys that those hold
 * @param olderNodes the next owner may read only a commit's metadata, and would run again all that a large checkpoint
 *     covers, so partitions stop reading before they need one
 */
public record NodePressure(boolean memoryFull, boolean stuckEntriesFull, boolean laneBacklogsFull, boolean olderNodes) {
    static final NodePressure NONE = new NodePressure(false, false, false, false);
}
