package dev.tiffin.faults;

import dev.tiffin.faults.HistoryEvent.BatchCounts;
import dev.tiffin.faults.HistoryEvent.BatchShown;
import dev.tiffin.faults.HistoryEvent.CalledBack;
import dev.tiffin.faults.HistoryEvent.Closed;
import dev.tiffin.faults.HistoryEvent.Ended;
import dev.tiffin.faults.HistoryEvent.Submitted;
import dev.tiffin.faults.RuleViolation.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** A closed batch has one callback, which comes after all its members and counts each of them once. */
final class BatchRules {
    private final Map<String, List<Ended>> ends;
    private final Map<String, List<CalledBack>> callbacks;
    private final Map<String, List<BatchShown>> statuses;
    private final Set<String> doomed;
    private final DisturbedPeriods disturbances;
    private final List<RuleViolation> found = new ArrayList<>();

    private BatchRules(RunHistory history) {
        ends = history.by(Ended.class, Ended::id);
        callbacks = history.by(CalledBack.class, CalledBack::batch);
        statuses = history.by(BatchShown.class, BatchShown::batch);
        doomed = history.all(Submitted.class)
                .filter(Submitted::doomed)
                .map(Submitted::id)
                .collect(Collectors.toSet());
        disturbances = new DisturbedPeriods(history);
    }

    static List<RuleViolation> check(RunHistory history) {
        BatchRules rules = new BatchRules(history);
        history.all(Closed.class).forEach(rules::check);
        return rules.found;
    }

    private void check(Closed batch) {
        List<CalledBack> runs = callbacks.getOrDefault(batch.batch(), List.of());
        checkCounts(batch, runs);
        if (runs.isEmpty()) {
            add(Rule.CALLBACK_LOST, batch, statuses.get(batch.batch()));
            return;
        }
        CalledBack first = runs.get(0);
        batch.members().stream()
                .filter(member -> ends.getOrDefault(member, List.of()).stream()
                        .noneMatch(end -> end.finishes() && end.at() <= first.at()))
                .forEach(member -> add(Rule.CALLBACK_EARLY, first, "came before the end of", member));
        // A crash may repeat the callback as it may any task, but never makes another.
        if (runs.stream().anyMatch(run -> !run.id().equals(first.id()))
                || (runs.size() > 1
                        && disturbances.noneBetween(first.at(), runs.get(1).at()))) {
            add(Rule.CALLBACK_REPEATED, runs);
        }
    }

    private void checkCounts(Closed batch, List<CalledBack> runs) {
        long tasks = batch.members().size();
        long dead = batch.members().stream().filter(doomed::contains).count();
        BatchCounts exact = new BatchCounts(tasks, tasks - dead, dead, 0, 0);
        runs.stream()
                .filter(run -> !run.counts().equals(exact))
                .forEach(run -> add(Rule.BATCH_COUNTS, run, "should have", exact));
        statuses.getOrDefault(batch.batch(), List.of()).stream()
                .filter(shown ->
                        !shown.state().equals("done") || !shown.counts().equals(exact))
                .forEach(shown -> add(Rule.BATCH_COUNTS, shown, "should be done with", exact));
    }

    private void add(Rule rule, Object... evidence) {
        found.add(RuleViolation.of(rule, evidence));
    }
}
