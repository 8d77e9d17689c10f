package dev.tiffin.tasks.scheduler;

import dev.tiffin.tasks.checkpoint.LaneId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** What a node has of one lane, over all its partitions: some tasks in memory, and the backlogs that hold the rest. */
final class Lane {
    /** One group's place in the order of one priority. Its lanes share it. */
    static final class GroupTurn {
        final List<Lane> lanes = new ArrayList<>(1);
        double weight;
        /** The lowest ticket that its next task may draw. */
        double nextTicket = Double.NEGATIVE_INFINITY;

        double lastTicket = Double.NEGATIVE_INFINITY;
    }

    /** The lanes that have one priority and one name. */
    static final class NameTotal {
        int lanes;
        double groupWeights;
    }

    final LaneId id;
    final long hash;
    final GroupTurn turn;
    final NameTotal ofName;
    final List<LaneBacklog> backlogs = new ArrayList<>(0);

    /** Its tasks in memory, in whatever state. */
    int tasks;
    /** Those of them that are ready or behind their keys. */
    int waitingTasks;

    int waitingWeight;

    // The rest belongs to ReadyLanes.
    final Deque<PendingTask> ready = new ArrayDeque<>(2);
    int readyWeight;
    /** Its first ready task's place among the groups. */
    double ticket;

    long rank;
    /** Its group had been waiting for nothing when it drew the ticket. */
    boolean newcomer;
    /** Its group's limits hold it back. */
    boolean held;

    Lane(LaneId id, long hash, GroupTurn turn, NameTotal ofName) {
        this.ofName = ofName;
        this.id = id;
        this.hash = hash;
        this.turn = turn;
    }

    /** In memory or not. */
    long allWaiting() {
        return waitingTasks + backlogs.stream().mapToLong(LaneBacklog::tasks).sum();
    }
}
