package dev.tiffin.faults;

import dev.tiffin.faults.HistoryEvent.Ended;
import dev.tiffin.faults.HistoryEvent.Lane;
import dev.tiffin.faults.HistoryEvent.Started;
import dev.tiffin.faults.HistoryEvent.Submitted;
import dev.tiffin.faults.PlannedFault.Kind;
import dev.tiffin.faults.RuleViolation.Rule;
import dev.tiffin.faults.RunHistory.Outage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * No more of the capped queue's tasks run at once than its caps allow, through any fault. A worker notes a start after it
 * has the task and an end before it answers, so the runs that overlap in the history all held a slot.
 */
final class CapRules {
    /** Half of a session and of a link's lease. After a shorter freeze, a node has lost neither. */
    private static final long LONG_FREEZE_MS = 5000;

    private record Cap(String setting, String of, int limit) {}

    private record Run(Started start, long until) {}

    private final Map<String, List<Ended>> endsByRun;
    private final List<Outage> outages;
    private final Map<Cap, List<Run>> running = new HashMap<>();
    private final Map<String, Integer> peaks = new TreeMap<>();
    private final List<RuleViolation> found = new ArrayList<>();

    private CapRules(RunHistory history) {
        endsByRun = history.by(Ended.class, Ended::run);
        outages = history.outages();
        Map<String, Lane> lanes = history.all(Submitted.class)
                .filter(task -> task.queue().equals(CappedClient.QUEUE))
                .collect(Collectors.toMap(Submitted::id, Submitted::lane, (first, again) -> first));
        history.all(Started.class)
                .filter(start -> lanes.containsKey(start.id()))
                .sorted(Comparator.comparingLong(Started::at))
                .forEach(start ->
                        capsOf(lanes.get(start.id())).forEach(cap -> count(cap, new Run(start, countsUntil(start)))));
    }

    static List<RuleViolation> check(RunHistory history) {
        return new CapRules(history).found;
    }

    /** The most that ran at once under each setting, which shows whether the load reached the caps. */
    static Map<String, Integer> peaks(RunHistory history) {
        return new CapRules(history).peaks;
    }

    private static List<Cap> capsOf(Lane lane) {
        Cap queue = new Cap("queue", CappedClient.QUEUE, CappedClient.QUEUE_CAP);
        Cap group = new Cap("group", lane.group(), CappedClient.GROUP_CAP);
        return lane.name().equals(CappedClient.CAPPED_NAME)
                ? List.of(queue, group, new Cap("name", lane.name(), CappedClient.NAME_CAP))
                : List.of(queue, group);
    }

    private void count(Cap cap, Run run) {
        List<Run> runs = running.computeIfAbsent(cap, none -> new ArrayList<>());
        runs.add(run);
        runs.removeIf(other -> other.until() <= run.start().at());
        peaks.merge(cap.setting(), runs.size(), Math::max);
        if (runs.size() > cap.limit()) {
            found.add(RuleViolation.of(Rule.CAP_EXCEEDED, cap, "had", runs));
        }
    }

    private long countsUntil(Started start) {
        long end = endsByRun.containsKey(start.run())
                ? endsByRun.get(start.run()).get(0).at()
                : lastKnownAlive(start);
        return outages.stream()
                .filter(outage -> outlastsItsSlot(start, outage))
                .mapToLong(Outage::from)
                .reduce(end, Math::min);
    }

    /** A run with no end was in a node that exited, which was no sooner than that node's next fault began. */
    private long lastKnownAlive(Started start) {
        return outages.stream()
                .filter(outage -> start.isInNode(outage.target()) && outage.until() > start.at())
                .mapToLong(Outage::from)
                .min()
                .orElse(start.at());
    }

    /** A node that wakes from a long freeze finishes, or passes on, what it held before it learns that it was replaced. */
    private static boolean outlastsItsSlot(Started start, Outage outage) {
        return (outage.kind() == Kind.NODE_FREEZE || outage.kind() == Kind.MIDDLE_FREEZE)
                && outage.until() - outage.from() > LONG_FREEZE_MS
                && start.at() - BridgeWorkerRules.NOTICE_MS < outage.until()
                && (start.isInNode(outage.target()) || (start.isOnBridge() && start.at() > outage.from()));
    }
}
