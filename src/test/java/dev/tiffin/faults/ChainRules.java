package dev.tiffin.faults;

import dev.tiffin.faults.HistoryEvent.Chained;
import dev.tiffin.faults.HistoryEvent.Ended;
import dev.tiffin.faults.HistoryEvent.Followed;
import dev.tiffin.faults.HistoryEvent.Result;
import dev.tiffin.faults.HistoryEvent.Submitted;
import dev.tiffin.faults.RuleViolation.Rule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A task's {@code then} follows a run that was done, and its {@code on_dead} one that failed it. Neither is lost. */
final class ChainRules {
    private final Map<String, List<Ended>> ends;
    private final Map<String, List<Followed>> nextRuns;
    private final DisturbedPeriods disturbances;
    /** For each key, the first run of the next task of its latest acknowledged task. */
    private final Map<String, Followed> lastOfKey = new HashMap<>();

    private final List<RuleViolation> found = new ArrayList<>();

    private ChainRules(RunHistory history) {
        ends = history.by(Ended.class, Ended::id);
        nextRuns = history.by(Followed.class, Followed::id);
        disturbances = new DisturbedPeriods(history);
    }

    static List<RuleViolation> check(RunHistory history) {
        ChainRules rules = new ChainRules(history);
        Map<String, List<Chained>> chains = history.by(Chained.class, Chained::id);
        history.all(Submitted.class)
                .filter(task -> chains.containsKey(task.id()))
                .forEach(task -> rules.check(task, chains.get(task.id()).get(0)));
        Set<String> named = history.all(Chained.class)
                .flatMap(chain -> Stream.of(chain.then(), chain.onDead()))
                .collect(Collectors.toSet());
        history.all(Followed.class)
                .filter(next -> !named.contains(next.id()))
                .forEach(next -> rules.add(Rule.TASK_INVENTED, next, "is in no chain"));
        return rules.found;
    }

    private void check(Submitted task, Chained chain) {
        List<Ended> finishes = ends.getOrDefault(task.id(), List.of()).stream()
                .filter(Ended::finishes)
                .toList();
        runsOf(chain.then()).forEach(next -> checkParent(next, finishes, "done", next.result(), next.error()));
        runsOf(chain.onDead()).forEach(next -> checkParent(next, finishes, "fail", next.error(), next.result()));
        if (finishes.isEmpty()) {
            return;
        }
        List<Followed> runs = runsOf(task.doomed() ? chain.onDead() : chain.then());
        if (runs.isEmpty()) {
            add(Rule.CHAIN_LOST, chain, "went no further than", finishes);
            return;
        }
        if (runs.size() > finishes.size()
                && disturbances.noneBetween(
                        task.sent(), runs.get(finishes.size()).at())) {
            add(Rule.TASK_REPEATED, runs, "followed only", finishes);
        }
        if (task.key() != null && task.result() == Result.ACKNOWLEDGED) {
            checkOrder(task, runs.get(0));
        }
    }

    /** {@code run} is the field that names the parent's run, and {@code other} the one that must be absent. */
    private void checkParent(Followed next, List<Ended> finishes, String outcome, String run, String other) {
        if (other != null
                || finishes.stream()
                        .noneMatch(end -> end.id().equals(next.parent())
                                && end.outcome().equals(outcome)
                                && end.run().equals(run)
                                && end.at() <= next.at())) {
            add(Rule.CHAIN_PARENT, next, "does not follow from", finishes);
        }
    }

    /** A fault may park a next task, and later ones then overtake it. */
    private void checkOrder(Submitted task, Followed next) {
        Followed earlier = lastOfKey.put(task.key(), next);
        if (earlier != null && next.at() < earlier.at() && disturbances.noneBetween(task.sent(), earlier.at())) {
            add(Rule.CHAIN_ORDER, next, "came before", earlier);
        }
    }

    private List<Followed> runsOf(String id) {
        return nextRuns.getOrDefault(id, List.of());
    }

    private void add(Rule rule, Object... evidence) {
        found.add(RuleViolation.of(rule, evidence));
    }
}
