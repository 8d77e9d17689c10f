package dev.tiffin.tasks.scheduler;

import dev.tiffin.api.Priority;
import dev.tiffin.tasks.checkpoint.LaneId;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.scheduler.Lane.GroupTurn;
import dev.tiffin.tasks.scheduler.Lane.NameTotal;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A queue's lanes on this node. Each exists for as long as it has a task in memory or a backlog. */
final class Lanes {
    private final Map<Long, Lane> byHash = new HashMap<>();
    private final Map<Priority, Map<@Nullable String, GroupTurn>> turns = new EnumMap<>(Priority.class);
    private final Map<LaneId, NameTotal> nameTotals = new HashMap<>();

    private final Set<Lane> withBacklog = new LinkedHashSet<>();

    private QueueSpec queue;
    private boolean sawPriorityOrGroup;
    private double groupWeights;
    private int taskWeight;

    Lanes(QueueSpec queue) {
        this.queue = queue;
    }

    void configure(QueueSpec next) {
        queue = next;
        nameTotals.values().forEach(total -> total.groupWeights = 0);
        for (Lane lane : byHash.values()) {
            lane.turn.weight = next.weightOf(lane.id.group());
            lane.ofName.groupWeights += lane.turn.weight;
        }
        groupWeights =
                byHash.values().stream().mapToDouble(lane -> lane.turn.weight).sum();
    }

    /** Whether partitions are read to their ends. A task shows the need even if its submit couldn't tell the store. */
    boolean readsAhead() {
        return sawPriorityOrGroup || queue.readsAhead() || queue.groups() != null;
    }

    @Nullable
    Lane find(long hash) {
        return byHash.get(hash);
    }

    /** For a task that comes into memory, behind its key. */
    void add(PendingTask pending) {
        Lane known = byHash.get(pending.laneHash);
        Lane lane = known != null ? known : create(LaneId.of(pending.task), pending.laneHash);
        pending.lane = lane;
        lane.tasks++;
        taskWeight += pending.weight;
        pending.countInLane(1);
    }

    void remove(PendingTask pending) {
        Lane lane = pending.lane;
        if (lane != null) {
            pending.countInLane(-1);
            pending.lane = null;
            lane.tasks--;
            taskWeight -= pending.weight;
            dropIfUnused(lane);
        }
    }

    Lane add(LaneBacklog backlog, LaneId id) {
        Lane known = byHash.get(backlog.hash);
        Lane lane = known != null ? known : create(id, backlog.hash);
        lane.backlogs.add(backlog);
        withBacklog.add(lane);
        return lane;
    }

    void remove(LaneBacklog backlog, Lane lane) {
        lane.backlogs.remove(backlog);
        if (lane.backlogs.isEmpty()) {
            withBacklog.remove(lane);
            dropIfUnused(lane);
        }
    }

    private Lane create(LaneId id, long hash) {
        sawPriorityOrGroup |= id.priority() != Priority.NORMAL || id.group() != null;
        GroupTurn turn = turnsOf(id.priority()).computeIfAbsent(id.group(), group -> new GroupTurn());
        turn.weight = queue.weightOf(id.group());
        groupWeights += turn.weight;
        NameTotal ofName = nameTotals.computeIfAbsent(id.withoutGroup(), any -> new NameTotal());
        ofName.lanes++;
        ofName.groupWeights += turn.weight;
        Lane lane = new Lane(id, hash, turn, ofName);
        turn.lanes.add(lane);
        byHash.put(hash, lane);
        return lane;
    }

    private void dropIfUnused(Lane lane) {
        if (lane.tasks == 0 && lane.backlogs.isEmpty()) {
            byHash.remove(lane.hash);
            groupWeights = byHash.isEmpty() ? 0 : groupWeights - lane.turn.weight;
            lane.ofName.groupWeights -= lane.turn.weight;
            if (--lane.ofName.lanes == 0) {
                nameTotals.remove(lane.id.withoutGroup());
            }
            lane.turn.lanes.remove(lane);
            if (lane.turn.lanes.isEmpty()) {
                turnsOf(lane.id.priority()).remove(lane.id.group());
            }
        }
    }

    private Map<@Nullable String, GroupTurn> turnsOf(Priority priority) {
        return turns.computeIfAbsent(priority, any -> new HashMap<>());
    }

    List<Lane> ofGroup(Priority priority, @Nullable String group) {
        GroupTurn turn = turnsOf(priority).get(group);
        return turn == null ? List.of() : turn.lanes;
    }

    int groupsAt(Priority priority) {
        return turnsOf(priority).size();
    }

    /** The part of all lanes' memory that is this one's. Half goes by weight alone, and half is split among priorities and
     * names first, since one of those may run much faster than the rest. */
    double portion(Lane lane) {
        return lane.turn.weight * (1 / groupWeights + 1 / (lane.ofName.groupWeights * nameTotals.size())) / 2;
    }

    /** Of all their tasks in memory. */
    int taskWeight() {
        return taskWeight;
    }

    Collection<Lane> all() {
        return byHash.values();
    }

    Collection<Lane> withBacklog() {
        return withBacklog;
    }
}
