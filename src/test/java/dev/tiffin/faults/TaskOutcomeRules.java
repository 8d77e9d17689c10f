package dev.tiffin.faults;

import dev.tiffin.faults.HistoryEvent.Buried;
import dev.tiffin.faults.HistoryEvent.Ended;
import dev.tiffin.faults.HistoryEvent.Result;
import dev.tiffin.faults.HistoryEvent.Started;
import dev.tiffin.faults.HistoryEvent.Submitted;
import dev.tiffin.faults.HistoryEvent.Tracked;
import dev.tiffin.faults.RuleViolation.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What became of each task. */
final class TaskOutcomeRules {
    /** An answer that is given this near to its deadline may reach the node after it. */
    private static final long ANSWER_MS = 3000;

    private final Map<String, List<Started>> starts;
    private final Map<String, List<Ended>> ends;
    private final Map<String, List<Tracked>> statuses;
    private final Set<String> deadLetters;
    /** A task that was sent twice is two tasks with one id. */
    private final Map<String, Long> copies;

    private final DisturbedPeriods disturbances;
    private final List<RuleViolation> found = new ArrayList<>();

    private TaskOutcomeRules(RunHistory history) {
        starts = history.by(Started.class, Started::id);
        ends = history.by(Ended.class, Ended::id);
        statuses = history.by(Tracked.class, Tracked::id);
        deadLetters = history.all(Buried.class).map(Buried::id).collect(Collectors.toSet());
        copies = history.all(Submitted.class)
                .filter(task -> task.result() != Result.NOT_STORED)
                .collect(Collectors.groupingBy(Submitted::id, Collectors.counting()));
        disturbances = new DisturbedPeriods(history);
    }

    static List<RuleViolation> check(RunHistory history) {
        TaskOutcomeRules rules = new TaskOutcomeRules(history);
        history.all(Submitted.class).forEach(rules::check);
        Stream.concat(rules.starts.keySet().stream(), rules.deadLetters.stream())
                .filter(id -> !rules.copies.containsKey(id))
                .forEach(id -> rules.add(Rule.TASK_INVENTED, id, "was refused or never sent"));
        return rules.found;
    }

    private void check(Submitted task) {
        List<Started> runs = starts.getOrDefault(task.id(), List.of());
        List<Ended> finishes = ends.getOrDefault(task.id(), List.of()).stream()
                .filter(Ended::finishes)
                .toList();
        boolean dead = deadLetters.contains(task.id());
        // One that has started is in the queue, whatever its submitter heard.
        if (task.result() == Result.ACKNOWLEDGED || !runs.isEmpty()) {
            if (task.doomed() ? !dead : finishes.isEmpty() && !dead) {
                add(Rule.TASK_LOST, task, runs, ends.get(task.id()));
            }
            statuses.getOrDefault(task.id(), List.of()).stream()
                    .filter(status -> !status.state().equals(task.doomed() ? "dead" : "done"))
                    .forEach(status -> add(Rule.STATUS, status, task, ends.get(task.id())));
        }
        if (dead && !task.doomed()) {
            add(Rule.DEAD_LETTERS, task, "died, though no worker failed it");
        }
        runs.stream().filter(run -> run.at() < task.due()).forEach(run -> add(Rule.TASK_EARLY, run, task));
        int expected = copies.getOrDefault(task.id(), 1L).intValue();
        if (finishes.size() > expected
                && finishes.stream().limit(expected).noneMatch(end -> mayHaveTimedOut(end, runs))
                && disturbances.noneBetween(task.sent(), finishes.get(expected).at())) {
            add(Rule.TASK_REPEATED, finishes, "with no crash or time-out near");
        }
    }

    private static boolean mayHaveTimedOut(Ended end, List<Started> runs) {
        return runs.stream().anyMatch(run -> run.run().equals(end.run()) && end.at() + ANSWER_MS > run.deadline());
    }

    private void add(Rule rule, Object... evidence) {
        found.add(RuleViolation.of(rule, evidence));
    }
}
