package dev.tiffin.faults;

import dev.tiffin.faults.HistoryEvent.Announced;
import dev.tiffin.faults.HistoryEvent.ExportSent;
import dev.tiffin.faults.HistoryEvent.JobRested;
import dev.tiffin.faults.HistoryEvent.NamespaceRead;
import dev.tiffin.faults.HistoryEvent.StoredDocument;
import dev.tiffin.faults.HistoryEvent.WroteDuringJob;
import dev.tiffin.faults.RuleViolation.Rule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.LongStream;

/** Holds what follows the change feed (caches, the copy and {@code on_change}) to what the daily exports have stored. */
final class SnapshotFeedRules {
    private final Map<String, List<Announced>> changes;
    private final Map<String, String> namespacesByJob = new HashMap<>();
    private final Map<String, JobRested> lastRests = new HashMap<>();
    private final Set<String> erased = new HashSet<>();
    private final List<RuleViolation> found = new ArrayList<>();

    private SnapshotFeedRules(RunHistory history) {
        changes = history.by(Announced.class, Announced::customer);
    }

    /** A namespace's client writes nothing between a rest and the reads that follow it, so the order of events is enough. */
    static List<RuleViolation> check(RunHistory history) {
        SnapshotFeedRules rules = new SnapshotFeedRules(history);
        for (HistoryEvent event : history.events()) {
            if (event instanceof ExportSent export) {
                rules.namespacesByJob.put(export.job(), export.namespace());
            } else if (event instanceof WroteDuringJob write && write.erases()) {
                rules.erased.add(write.customer());
            } else if (event instanceof JobRested rest) {
                rules.checkAnnounced(rest);
            } else if (event instanceof NamespaceRead read) {
                rules.checkRead(read);
            }
        }
        return rules.found;
    }

    private void checkAnnounced(JobRested rest) {
        JobRested last = lastRests.put(namespacesByJob.get(rest.job()), rest);
        Map<String, StoredDocument> earlier = last == null ? Map.of() : last.stored();
        Set<String> customers = new TreeSet<>(earlier.keySet());
        customers.addAll(rest.stored().keySet());
        for (String customer : customers) {
            StoredDocument before = earlier.getOrDefault(customer, StoredDocument.NONE);
            StoredDocument after = rest.documentOf(customer);
            // A read doesn't show a tombstone's version, but a delete makes at least one.
            long first = before.exists() ? before.version() + 1 : after.version();
            long newest = after.exists() ? after.version() : first;
            LongStream.rangeClosed(first, newest)
                    .filter(version -> changes.getOrDefault(customer, List.of()).stream()
                            .noneMatch(change -> change.version() == version))
                    .forEach(version -> found.add(RuleViolation.of(
                            Rule.CHANGE_LOST, "version", version, "of", customer, "by", rest.job(), rest.stage())));
        }
    }

    private void checkRead(NamespaceRead read) {
        JobRested rest = lastRests.get(read.namespace());
        if (rest == null) {
            return;
        }
        new TreeMap<>(read.documents()).forEach((customer, served) -> {
            StoredDocument stored = rest.documentOf(customer);
            if (!served.equals(stored)) {
                Optional<Rule> broken = erased.contains(customer) && served.exists()
                        ? Optional.of(Rule.ERASED_SERVED)
                        : ruleOf(read, rest);
                broken.ifPresent(rule -> found.add(RuleViolation.of(
                        rule,
                        "%s served %s of %s from %s at %d, but %s at %s had left %s"
                                .formatted(
                                        read.node(),
                                        served,
                                        customer,
                                        read.source(),
                                        read.sent(),
                                        rest.job(),
                                        rest.stage(),
                                        stored))));
            }
        });
    }

    /** Empty if the read may be behind. */
    private static Optional<Rule> ruleOf(NamespaceRead read, JobRested rest) {
        return switch (read.source()) {
            case "consistent" -> Optional.of(Rule.SNAPSHOT_WRONG);
            case "copy" -> Optional.of(Rule.COPY_BEHIND);
            case "last" -> Optional.of(Rule.CACHE_BEHIND);
            case "stale", "fallback" -> Optional.empty();
            default -> Optional.of(Rule.STALE_READ).filter(rule -> read.sent() > rest.at() + DocumentRules.VISIBLE_MS);
        };
    }
}
