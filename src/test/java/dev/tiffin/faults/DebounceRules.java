package dev.tiffin.faults;

import dev.tiffin.faults.HistoryEvent.BurstEnded;
import dev.tiffin.faults.HistoryEvent.Debounced;
import dev.tiffin.faults.HistoryEvent.Result;
import dev.tiffin.faults.RuleViolation.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A fault may add a run, and never loses a burst's last task. A task came at some time between when it was sent and when
 * it was answered, so each rule takes the time that favours the product.
 */
final class DebounceRules {
    private final Map<String, List<BurstEnded>> runs;
    private final DisturbedPeriods disturbances;
    private final List<RuleViolation> found = new ArrayList<>();

    private DebounceRules(RunHistory history) {
        runs = history.by(BurstEnded.class, BurstEnded::id);
        disturbances = new DisturbedPeriods(history);
    }

    static List<RuleViolation> check(RunHistory history) {
        DebounceRules rules = new DebounceRules(history);
        List<Debounced> offered = history.all(Debounced.class)
                .filter(task -> task.result() != Result.NOT_STORED)
                .toList();
        offered.stream().collect(Collectors.groupingBy(Debounced::key)).values().forEach(rules::checkKey);
        Set<String> ids = offered.stream().map(Debounced::id).collect(Collectors.toSet());
        rules.runs.keySet().stream()
                .filter(id -> !ids.contains(id))
                .forEach(id -> rules.add(Rule.TASK_INVENTED, id, "was refused or never sent"));
        return rules.found;
    }

    /** From the key's last task back to its first. */
    private void checkKey(List<Debounced> tasks) {
        Debounced nextAcknowledged = null;
        // The nearest later task that may have superseded this one: it ran, or something must run in its place.
        Debounced successor = null;
        for (int i = tasks.size() - 1; i >= 0; i--) {
            Debounced task = tasks.get(i);
            boolean ran = runs.containsKey(task.id());
            boolean superseded = successor != null && successor.sent() <= task.at() + task.waitMillis();
            boolean acknowledged = task.result() == Result.ACKNOWLEDGED;
            if (ran) {
                checkRuns(task, nextAcknowledged);
            } else if (acknowledged && !superseded) {
                add(Rule.BURST_LOST, task, "never ran, and the next was", successor);
            }
            successor = ran || superseded || acknowledged ? task : successor;
            nextAcknowledged = acknowledged ? task : nextAcknowledged;
        }
    }

    private void checkRuns(Debounced task, Debounced next) {
        List<BurstEnded> own = runs.get(task.id());
        long due = task.sent() + task.waitMillis();
        if (own.get(0).at() < due) {
            add(Rule.TASK_EARLY, own.get(0), task);
        }
        if (own.size() > 1
                && disturbances.noneNorRestartBetween(task.sent(), own.get(1).at())) {
            add(Rule.BURST_REPEATED, own);
        }
        if (task.result() == Result.ACKNOWLEDGED
                && next != null
                && next.at() < due
                && disturbances.noneNorRestartBetween(task.sent(), own.get(0).at())) {
            add(Rule.BURST_REPEATED, task, "ran, though it was superseded by", next);
        }
    }

    private void add(Rule rule, Object... evidence) {
        found.add(RuleViolation.of(rule, evidence));
    }
}
