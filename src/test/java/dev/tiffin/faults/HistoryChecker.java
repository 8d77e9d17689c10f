package dev.tiffin.faults;

import dev.tiffin.faults.HistoryEvent.BurstEnded;
import dev.tiffin.faults.HistoryEvent.Closed;
import dev.tiffin.faults.HistoryEvent.Counted;
import dev.tiffin.faults.HistoryEvent.Followed;
import dev.tiffin.faults.HistoryEvent.Imported;
import dev.tiffin.faults.HistoryEvent.JobRested;
import dev.tiffin.faults.HistoryEvent.Read;
import dev.tiffin.faults.HistoryEvent.Recovered;
import dev.tiffin.faults.HistoryEvent.Result;
import dev.tiffin.faults.HistoryEvent.Submitted;
import dev.tiffin.faults.HistoryEvent.Trouble;
import dev.tiffin.faults.HistoryEvent.Wrote;
import dev.tiffin.faults.RuleViolation.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Holds a history to every promise. It knows nothing that the clients and workers didn't see. */
final class HistoryChecker {
    private HistoryChecker() {}

    static List<RuleViolation> check(RunHistory history) {
        return Stream.of(
                        checkRun(history),
                        TaskOutcomeRules.check(history),
                        ProgressRules.check(history),
                        KeyOrderRules.check(history),
                        BridgeWorkerRules.check(history),
                        CapRules.check(history),
                        ChainRules.check(history),
                        BatchRules.check(history),
                        DebounceRules.check(history),
                        DocumentRules.check(history),
                        NoRetryRules.check(history),
                        checkCounters(history),
                        checkImports(history),
                        SnapshotRules.check(history),
                        SnapshotCountRules.check(history),
                        SnapshotFeedRules.check(history),
                        ResourceGrowthRules.check(history))
                .flatMap(List::stream)
                .toList();
    }

    private static List<RuleViolation> checkRun(RunHistory history) {
        List<RuleViolation> found = new ArrayList<>();
        history.all(Trouble.class).forEach(trouble -> found.add(RuleViolation.of(Rule.TROUBLE, trouble)));
        long deadline = history.healedAt().orElse(0) + FaultRun.PATIENCE.toMillis();
        if (history.all(Recovered.class).noneMatch(recovered -> recovered.at() <= deadline)) {
            found.add(RuleViolation.of(Rule.NO_RECOVERY, "the fleet was not seen healthy and idle in time"));
        }
        // A run in which nothing got through breaks no other rule.
        Map.of(
                        "acknowledged task",
                        history.all(Submitted.class).anyMatch(task -> task.result() == Result.ACKNOWLEDGED),
                        "acknowledged write",
                        history.all(Wrote.class).anyMatch(write -> write.result() == Result.ACKNOWLEDGED),
                        "cached read",
                        history.all(Read.class).anyMatch(read -> read.source().equals("cache")),
                        "capped task",
                        history.all(Submitted.class)
                                .anyMatch(task -> task.queue().equals(CappedClient.QUEUE)
                                        && task.result() == Result.ACKNOWLEDGED),
                        "next task",
                        history.all(Followed.class).findAny().isPresent(),
                        "closed batch",
                        history.all(Closed.class).findAny().isPresent(),
                        "burst",
                        history.all(BurstEnded.class).findAny().isPresent(),
                        "import",
                        history.all(Imported.class).findAny().isPresent(),
                        "undone snapshot",
                        history.all(JobRested.class)
                                .anyMatch(rest -> rest.state().equals("undone")))
                .forEach((what, seen) -> {
                    if (!seen) {
                        found.add(RuleViolation.of(Rule.TOO_LITTLE, "the history has no", what));
                    }
                });
        return found;
    }

    private static List<RuleViolation> checkCounters(RunHistory history) {
        return history.all(Counted.class)
                .filter(counter -> counter.found() != counter.keys())
                .map(counter -> RuleViolation.of(
                        counter.found() > counter.keys() ? Rule.WRITE_REPEATED : Rule.WRITE_LOST, counter))
                .toList();
    }

    private static List<RuleViolation> checkImports(RunHistory history) {
        return history.all(Imported.class)
                .filter(job ->
                        !job.reported().equals(job.sent()) || !job.found().equals(job.sent()))
                .map(job -> RuleViolation.of(Rule.IMPORT_REPORT, job))
                .toList();
    }
}
