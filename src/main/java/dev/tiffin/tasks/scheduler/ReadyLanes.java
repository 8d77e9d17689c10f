package dev.tiffin.tasks.scheduler;

import static java.util.Objects.requireNonNull;

import dev.tiffin.api.Priority;
import dev.tiffin.tasks.scheduler.Lane.GroupTurn;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The order in which ready tasks start. Within a priority it is start-time fair queuing: each lane's first task draws a
 * ticket from its group, a group's tickets lie 1/weight apart, and the lowest goes first. With one group the tickets are
 * all alike, and the longest wait goes first.
 */
final class ReadyLanes {
    /** The next task of one name at one priority, how many wait with it, and when one last started or the first came. */
    record FirstOfName(PendingTask task, int tasks, long servedAt) {
        /**
         * Since when the name has lacked a credit, given when the node last used one that it could have had. A busy group
         * that only waits for its turn has no claim on other nodes' credits, but a group that has just come has.
         */
        long lacksCreditSince(long lastStartAt) {
            long lastTurn = Math.max(servedAt, lastStartAt);
            return requireNonNull(task.lane).newcomer ? Math.min(lastTurn, task.readyAt) : lastTurn;
        }
    }

    private static final class NameLine {
        final PriorityQueue<Lane> lanes = new PriorityQueue<>(
                2, Comparator.<Lane>comparingDouble(lane -> lane.ticket).thenComparingLong(lane -> lane.rank));
        int tasks;
        int weight;
        long servedAt;

        PendingTask first() {
            return lanes.element().ready.getFirst();
        }
    }

    private static final class Level {
        final Map<String, NameLine> byName = new HashMap<>();
        /** During an offer: the names that may still start a task. */
        final PriorityQueue<NameLine> open =
                new PriorityQueue<>(Comparator.<NameLine>comparingDouble(line -> line.lanes.element().ticket)
                        .thenComparingLong(line -> line.first().rank));
        /** The ticket of a group that had nothing waiting. It lies a round back, so a quiet group needn't wait one out. */
        double floor;
    }

    private final Lanes lanes;
    private final HeldGroups held;
    private final Level high = new Level();
    private final Level normal = new Level();
    private final Level low = new Level();
    private final List<Level> levels = List.of(high, normal, low);
    private final PriorityTurns turns = new PriorityTurns();
    private int weight;

    ReadyLanes(Lanes lanes, StartLimits limits) {
        this.lanes = lanes;
        this.held = new HeldGroups(limits);
    }

    /** With {@code first} it goes to the front of its lane. */
    void add(PendingTask pending, boolean first) {
        Lane lane = requireNonNull(pending.lane);
        if (first) {
            lane.ready.addFirst(pending);
        } else {
            lane.ready.addLast(pending);
        }
        lane.readyWeight += pending.weight;
        weight += pending.weight;
        if (lane.ready.size() == 1) {
            drawTicket(lane);
            join(lane, pending.readyAt);
        } else if (!lane.held) {
            count(lineOf(lane), 1, pending.weight);
        }
    }

    private void drawTicket(Lane lane) {
        Level level = levelOf(lane.id.priority());
        GroupTurn turn = lane.turn;
        boolean alone = lanes.groupsAt(lane.id.priority()) == 1;
        lane.newcomer = !alone && turn.nextTicket == Double.NEGATIVE_INFINITY;
        // A group that is left alone must not draw below what its other lanes hold, or they would never come first.
        lane.ticket = alone ? Math.max(turn.lastTicket, level.floor + 1) : Math.max(turn.nextTicket, level.floor);
        turn.lastTicket = lane.ticket;
        turn.nextTicket = lane.ticket + 1 / turn.weight;
    }

    private void join(Lane lane, long now) {
        NameLine line = levelOf(lane.id.priority()).byName.computeIfAbsent(lane.id.name(), name -> new NameLine());
        line.servedAt = line.lanes.isEmpty() ? now : line.servedAt;
        lane.rank = lane.ready.getFirst().rank;
        line.lanes.add(lane);
        count(line, lane.ready.size(), lane.readyWeight);
    }

    private static void count(NameLine line, int tasks, int weight) {
        line.tasks += tasks;
        line.weight += weight;
    }

    /** Offers tasks in order until each name has been declined or has run out. {@code start} must add none. */
    void offer(Function<PendingTask, StartResult> start, long now) {
        held.releaseDue(now, lane -> join(lane, now));
        for (Level level : levels) {
            if (!level.byName.isEmpty()) {
                level.open.addAll(level.byName.values());
            }
        }
        while (!(high.open.isEmpty() && normal.open.isEmpty() && low.open.isEmpty())) {
            Priority priority = turns.next(!high.open.isEmpty(), !normal.open.isEmpty(), !low.open.isEmpty());
            Level level = levelOf(priority);
            NameLine line = level.open.remove();
            StartResult result = start.apply(line.first());
            if (result == StartResult.NAME_WAITS) {
                continue;
            }
            Lane lane = line.lanes.remove();
            if (result == StartResult.GROUP_WAITS) {
                count(line, -lane.ready.size(), -lane.readyWeight);
                held.add(lane, now);
            } else {
                removeFirst(level, line, lane, result == StartResult.STARTED, now);
            }
            if (line.lanes.isEmpty()) {
                level.byName.remove(lane.id.name());
            } else {
                level.open.add(line);
            }
        }
    }

    private void removeFirst(Level level, NameLine line, Lane lane, boolean started, long now) {
        PendingTask pending = lane.ready.removeFirst();
        lane.readyWeight -= pending.weight;
        weight -= pending.weight;
        count(line, -1, -pending.weight);
        if (started) {
            line.servedAt = now;
            turns.started(lane.id.priority(), !normal.open.isEmpty(), !low.open.isEmpty());
            // Newcomers move the floor too, or a stream of them would starve the busy groups.
            double step = lane.newcomer ? 1.0 / lanes.groupsAt(lane.id.priority()) : 0;
            level.floor = Math.max(level.floor + step, lane.ticket - 1);
        }
        if (!lane.ready.isEmpty()) {
            if (started) {
                drawTicket(lane);
            }
            lane.rank = lane.ready.getFirst().rank;
            line.lanes.add(lane);
        }
    }

    /** A task of the group has ended, so its cap may have room. */
    void releaseGroup(@Nullable String group, long now) {
        held.release(group, lane -> join(lane, now));
    }

    /** The limits have changed. */
    void releaseGroups(long now) {
        held.releaseAll(lane -> join(lane, now));
    }

    /** Whether the lane's next task would start within the present round. */
    boolean isTurnDue(Lane lane) {
        return lanes.groupsAt(lane.id.priority()) == 1 || lane.turn.nextTicket <= levelOf(lane.id.priority()).floor + 1;
    }

    void removeIf(Predicate<PendingTask> which) {
        for (Lane lane : lanes.all()) {
            int tasksBefore = lane.ready.size();
            if (lane.ready.removeIf(which)) {
                int change =
                        lane.ready.stream().mapToInt(pending -> pending.weight).sum() - lane.readyWeight;
                lane.readyWeight += change;
                weight += change;
                if (!lane.held) {
                    count(lineOf(lane), lane.ready.size() - tasksBefore, change);
                }
            }
        }
        held.removeEmpty();
        for (Level level : levels) {
            level.byName.values().forEach(line -> line.lanes.removeIf(lane -> lane.ready.isEmpty()));
            level.byName.values().removeIf(line -> line.lanes.isEmpty());
        }
    }

    Stream<PendingTask> tasks() {
        return lanes.all().stream().flatMap(lane -> lane.ready.stream());
    }

    /** For each name, at the highest priority that it has. As in {@link #names}, held groups are left out. */
    List<FirstOfName> firsts() {
        Set<String> seen = new HashSet<>();
        List<FirstOfName> firsts = new ArrayList<>();
        for (Level level : levels) {
            level.byName.forEach((name, line) -> {
                if (seen.add(name)) {
                    firsts.add(new FirstOfName(line.first(), line.tasks, line.servedAt));
                }
            });
        }
        return firsts;
    }

    /** A copy of the names that have ready tasks, apart from those of groups that are held back. */
    Set<String> names() {
        Set<String> names = new HashSet<>();
        levels.forEach(level -> names.addAll(level.byName.keySet()));
        return names;
    }

    int weightOf(Priority priority, String name) {
        NameLine line = levelOf(priority).byName.get(name);
        return line == null ? 0 : line.weight;
    }

    int weight() {
        return weight;
    }

    private NameLine lineOf(Lane lane) {
        return requireNonNull(levelOf(lane.id.priority()).byName.get(lane.id.name()));
    }

    private Level levelOf(Priority priority) {
        return switch (priority) {
            case HIGH -> high;
            case NORMAL -> normal;
            case LOW -> low;
        };
    }
}
