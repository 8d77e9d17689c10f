package dev.tiffin.faults;

import dev.tiffin.faults.HistoryEvent.CutOff;
import dev.tiffin.faults.HistoryEvent.Ended;
import dev.tiffin.faults.HistoryEvent.Result;
import dev.tiffin.faults.HistoryEvent.Started;
import dev.tiffin.faults.HistoryEvent.Submitted;
import dev.tiffin.faults.RuleViolation.Rule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A key may go back after a crash, and a lost worker may run on. But no task starts before all that were acknowledged
 * ahead of it in its priority have finished once, no session is given two live deliveries of one key, and a node that has lost
 * a key to another starts none of its tasks.
 */
final class KeyOrderRules {
    /** A consumer's session. A node has to stop starting tasks after half of it, and the rest allows for a slow machine. */
    private static final long SESSION_MS = 10_000;

    private final Map<String, Submitted> tasks = new HashMap<>();
    /** For each acknowledged task with no delay, the one before it in its key and priority. */
    private final Map<String, String> previous = new HashMap<>();

    private final Map<String, List<Ended>> endsByRun;
    private final Map<String, List<Started>> startsById;
    private final Set<String> finished = new HashSet<>();
    private final Map<String, Started> lastInSession = new HashMap<>();
    private final Map<String, List<Started>> startsByKey = new HashMap<>();
    private final List<CutOff> cuts;
    private final Set<String> live = new HashSet<>();
    private final List<RuleViolation> found = new ArrayList<>();

    private KeyOrderRules(RunHistory history) {
        endsByRun = history.by(Ended.class, Ended::run);
        startsById = history.by(Started.class, Started::id);
        cuts = history.all(CutOff.class).toList();
        Map<String, String> last = new HashMap<>();
        history.all(Submitted.class).filter(task -> task.key() != null).forEach(task -> {
            tasks.put(task.id(), task);
            // One with an unknown outcome may reach the queue at any later time.
            if (task.result() == Result.ACKNOWLEDGED && task.due() == 0) {
                previous.put(task.id(), last.put(task.lane().priority() + "/" + task.key(), task.id()));
            }
        });
    }

    static List<RuleViolation> check(RunHistory history) {
        KeyOrderRules rules = new KeyOrderRules(history);
        for (HistoryEvent event : history.events()) {
            if (event instanceof Started start && rules.tasks.containsKey(start.id())) {
                rules.started(start);
                rules.checkOwner(start);
            } else if (event instanceof Ended end) {
                rules.live.remove(end.run());
                if (end.finishes()) {
                    rules.finished.add(end.id());
                }
            }
        }
        return rules.found;
    }

    private void started(Started start) {
        String before = previous.get(start.id());
        if (before != null && !finished.contains(before)) {
            found.add(RuleViolation.of(Rule.KEY_ORDER, start, "came before the end of", tasks.get(before)));
        }
        Started other =
                lastInSession.put(start.session() + tasks.get(start.id()).key(), start);
        // A handler can hear of its stop after the next delivery has begun.
        if (other != null
                && live.contains(other.run())
                && start.at() < other.deadline()
                && endsByRun.getOrDefault(other.run(), List.of()).stream()
                        .anyMatch(end -> !end.outcome().equals("stopped"))) {
            found.add(RuleViolation.of(Rule.KEY_OVERLAP, start, "came during", other));
        }
        live.add(start.run());
    }

    private void checkOwner(Started start) {
        List<Started> earlier =
                startsByKey.computeIfAbsent(tasks.get(start.id()).key(), key -> new ArrayList<>());
        for (CutOff cut : cuts) {
            if (start.isInNode(cut.node())
                    && start.at() > cut.from() + SESSION_MS
                    && start.at() < cut.at()
                    && isRepeatedAfter(start, cut)) {
                earlier.stream()
                        .filter(other -> other.at() > cut.from() && !other.isInNode(cut.node()))
                        .findFirst()
                        .ifPresent(other ->
                                found.add(RuleViolation.of(Rule.TWO_OWNERS, start, "came after", other, "in", cut)));
            }
        }
        earlier.add(start);
    }

    /** The new owner may borrow the cut-off node's handlers. What that node starts by itself can't be committed, so it runs twice. */
    private boolean isRepeatedAfter(Started start, CutOff cut) {
        return startsById.get(start.id()).stream()
                .anyMatch(
                        other -> !other.equals(start) && other.at() > cut.from() && other.attempt() == start.attempt());
    }
}
