package dev.tiffin.faults;

import dev.tiffin.faults.HistoryEvent.JobRested;
import dev.tiffin.faults.HistoryEvent.StoredDocument;
import dev.tiffin.faults.HistoryEvent.WroteDuringJob;
import dev.tiffin.faults.RuleViolation.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Works out the report of each job of a daily export. A customer adds 1 to each of a list of counts. One whose direct
 * write raced with the job has a list for each order, and the report must be exactly one of the possible sums.
 */
record SnapshotCountRules(ExportJobHistory job, JobRested rest) {
    private static final List<String> STALE = List.of("stale");
    private static final List<String> UNCHANGED = List.of("unchanged");
    private static final List<String> NOTHING = List.of();

    static List<RuleViolation> check(RunHistory history) {
        return ExportJobHistory.allIn(history).stream()
                .flatMap(job -> job.rests().stream()
                        .filter(rest -> rest.state().equals(rest.stage().state))
                        .flatMap(rest -> new SnapshotCountRules(job, rest).checkReport().stream()))
                .toList();
    }

    private Optional<RuleViolation> checkReport() {
        if (rest.stage() == JobStage.UNDONE_MIDWAY) {
            return checkUndoneMidway();
        }
        Map<String, Long> base = new TreeMap<>();
        int missing = job.export().missingRows();
        base.put("rows", (long) job.export().rows().size() + missing);
        if (missing > 0) {
            base.put(unwritten(), (long) missing);
        }
        Set<Map<String, Long>> sums = Set.of(base);
        for (String customer : job.customers(rest)) {
            List<List<String>> choices = countsOf(customer);
            sums = sums.stream()
                    .flatMap(sum -> choices.stream().map(counts -> plus(sum, counts)))
                    .collect(Collectors.toSet());
        }
        return sums.contains(rest.counts()) ? Optional.empty() : violation("which is none of " + sums);
    }

    /** The versions show which of the stored documents were restored. The others that the job would write may have been. */
    private Optional<RuleViolation> checkUndoneMidway() {
        long least = 0;
        long most = 0;
        for (String customer : job.customers(rest)) {
            StoredDocument before = job.documentBefore(customer);
            if (!Objects.equals(job.dataWhenDone(customer), before.data())) {
                boolean shown = before.exists() && job.writeBy(rest, customer).isEmpty();
                boolean restored = shown && !rest.documentOf(customer).equals(before);
                least += restored ? 1 : 0;
                most += restored || !shown ? 1 : 0;
            }
        }
        long restored = rest.counts().getOrDefault("undo/restored", 0L);
        long kept = rest.counts().getOrDefault("undo/kept", 0L);
        return restored >= least
                        && restored + kept <= most
                        && kept <= job.writes().size()
                ? Optional.empty()
                : violation("but the job wrote %d to %d documents".formatted(least, most));
    }

    private List<List<String>> countsOf(String customer) {
        if (job.export().rejects(customer)) {
            return List.of(List.of("rejected"));
        }
        String row = job.export().validRows().get(customer);
        String before = job.documentBefore(customer).data();
        if (row == null) {
            return before == null || job.older() ? List.of(NOTHING) : countsOfAbsent(customer);
        }
        if (!row.equals(before)) {
            return job.older() ? List.of(STALE) : countsOfChanged(customer, before, row);
        }
        if (job.older()) {
            // It is unchanged if this same export stamped the document, which no client can see.
            return List.of(STALE, UNCHANGED);
        }
        // A guard sets an unchanged row aside if it needs a stamp, and looks at it again on approval.
        boolean held = rest.stage().isBeforeWriting();
        List<List<String>> choices =
                new ArrayList<>(held ? List.of(UNCHANGED, List.of(unwritten())) : List.of(UNCHANGED));
        job.writeBy(rest, customer).ifPresent(write -> {
            if (write.at() <= job.rests().get(0).asked()) {
                choices.clear();
            }
            if (write.sent() < firstRestThatWrites().at()) {
                choices.add(STALE);
            }
        });
        return choices;
    }

    private List<List<String>> countsOfAbsent(String customer) {
        return switch (rest.stage()) {
            case HELD_BEFORE_DELETING -> inEitherOrder(customer, rest, List.of("preview/deleted"), NOTHING);
            case DONE, UNDONE -> inEitherOrder(customer, restAt(JobStage.DONE), List.of("deleted"), NOTHING);
            default -> List.of(NOTHING);
        };
    }

    private List<List<String>> countsOfChanged(String customer, String before, String row) {
        List<String> effects = new ArrayList<>(List.of(before == null ? "created" : "changed"));
        if (before != null && before.contains(ExportSource.NOTE) && !row.contains(ExportSource.NOTE)) {
            effects.add("lost_fields/" + ExportSource.NOTE);
        }
        if (!rest.stage().isBeforeWriting()) {
            return inEitherOrder(customer, firstRestThatWrites(), with(effects, "written"), STALE);
        }
        List<String> preview = rest.stage() == JobStage.HELD_BEFORE_WRITING
                ? effects.stream().map(effect -> "preview/" + effect).toList()
                : NOTHING;
        return inEitherOrder(customer, job.rests().get(0), with(preview, unwritten()), STALE);
    }

    /** The job reached the customer on its way to {@code reached}, before or after their direct write if they have one. */
    private List<List<String>> inEitherOrder(
            String customer, JobRested reached, List<String> jobFirst, List<String> writeFirst) {
        Optional<WroteDuringJob> write = job.writeBy(rest, customer);
        List<List<String>> choices = new ArrayList<>();
        if (write.isPresent() && write.get().sent() < reached.at()) {
            choices.add(writeFirst);
        }
        if (write.isEmpty() || write.get().at() > reached.asked()) {
            if (rest.stage() != JobStage.UNDONE) {
                choices.add(jobFirst);
            } else {
                write.ifPresent(any -> choices.add(with(jobFirst, "undo/kept")));
                if (write.isEmpty() || write.get().at() > rest.asked()) {
                    choices.add(with(jobFirst, "undo/restored"));
                }
            }
        }
        return choices;
    }

    /** If the guard has let nothing through, it is the job's first rest, by which every row had been checked. */
    private JobRested firstRestThatWrites() {
        return job.rests().stream()
                .filter(each -> !each.stage().isBeforeWriting() && each.at() <= rest.at())
                .findFirst()
                .orElse(job.rests().get(0));
    }

    private JobRested restAt(JobStage stage) {
        return job.rests().stream()
                .filter(each -> each.stage() == stage)
                .findFirst()
                .orElseThrow();
    }

    private String unwritten() {
        return rest.state().equals("cancelled") ? "skipped" : "pending";
    }

    private Optional<RuleViolation> violation(String expected) {
        return Optional.of(
                RuleViolation.of(Rule.IMPORT_REPORT, rest.job(), "at", rest.stage(), "has", rest.counts(), expected));
    }

    private static List<String> with(List<String> counts, String more) {
        return Stream.concat(counts.stream(), Stream.of(more)).toList();
    }

    private static Map<String, Long> plus(Map<String, Long> sum, List<String> counts) {
        Map<String, Long> more = new TreeMap<>(sum);
        counts.forEach(count -> more.merge(count, 1L, Long::sum));
        return more;
    }
}
