package dev.tiffin.faults;

import dev.tiffin.faults.HistoryEvent.JobRested;
import dev.tiffin.faults.HistoryEvent.StoredDocument;
import dev.tiffin.faults.HistoryEvent.WroteDuringJob;
import dev.tiffin.faults.RuleViolation.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Judges where each job of a daily export came to rest, and each document that the store then held. */
record SnapshotRules(ExportJobHistory job, JobRested rest) {
    static List<RuleViolation> check(RunHistory history) {
        List<RuleViolation> found = new ArrayList<>();
        for (ExportJobHistory job : ExportJobHistory.allIn(history)) {
            if (job.rests().isEmpty()) {
                found.add(RuleViolation.of(Rule.JOB_STATE, job.export().job(), "was never seen at rest"));
            }
            job.rests().forEach(rest -> found.addAll(new SnapshotRules(job, rest).checkRest()));
        }
        return found;
    }

    private List<RuleViolation> checkRest() {
        long pending = rest.counts().getOrDefault("pending", 0L);
        if (!rest.state().equals(rest.stage().state)
                || (rest.stage().isIncomplete() && pending > job.export().missingRows())) {
            return List.of(RuleViolation.of(
                    Rule.JOB_STATE, rest.job(), "should be", rest.stage(), "but is", rest.state(), rest.counts()));
        }
        return job.customers(rest).stream()
                .flatMap(customer -> brokenRule(customer).stream()
                        .map(rule -> RuleViolation.of(
                                rule,
                                "%s at %s left %s with %s; before: %s; row: %s; direct write: %s"
                                        .formatted(
                                                rest.job(),
                                                rest.stage(),
                                                customer,
                                                rest.documentOf(customer),
                                                job.documentBefore(customer),
                                                job.export().validRows().get(customer),
                                                job.writeBy(rest, customer)))))
                .toList();
    }

    private Optional<Rule> brokenRule(String customer) {
        StoredDocument before = job.documentBefore(customer);
        StoredDocument found = rest.documentOf(customer);
        Optional<WroteDuringJob> write = job.writeBy(rest, customer);
        if (job.erasedBefore().contains(customer)
                || write.filter(WroteDuringJob::erases).isPresent()) {
            return unless(!found.exists(), Rule.ERASURE_UNDONE);
        }
        if (write.isPresent()) {
            return unless(found.equals(write.get().written()), Rule.LATER_WRITE_LOST);
        }
        if (job.older()) {
            return unless(found.equals(before), Rule.OLDER_EXPORT_WON);
        }
        if (rest.stage().isBeforeWriting()) {
            return unless(found.equals(before), Rule.WROTE_WHILE_HELD);
        }
        String exported = job.dataWhenDone(customer);
        boolean changes = !Objects.equals(exported, before.data());
        if (rest.stage().isUndone()) {
            boolean untouched = found.equals(before) && (!changes || rest.stage() == JobStage.UNDONE_MIDWAY);
            return unless(untouched || (changes && follows(before, 2, before.data(), found)), Rule.UNDO_WRONG);
        }
        if (exported == null && rest.stage() != JobStage.DONE) {
            return unless(found.equals(before), found.exists() ? Rule.SNAPSHOT_WRONG : Rule.DELETED_EARLY);
        }
        return unless(follows(before, changes ? 1 : 0, exported, found), Rule.SNAPSHOT_WRONG);
    }

    /** Whether {@code found} has this data, so many versions on. A read shows no version where there is no document. */
    private static boolean follows(StoredDocument before, int versions, String data, StoredDocument found) {
        return Objects.equals(found.data(), data)
                && (!before.exists() || !found.exists() || found.version() == before.version() + versions);
    }

    private static Optional<Rule> unless(boolean kept, Rule rule) {
        return kept ? Optional.empty() : Optional.of(rule);
    }
}
