package dev.tiffin.faults;

import dev.tiffin.faults.HistoryEvent.ExportSent;
import dev.tiffin.faults.HistoryEvent.JobRested;
import dev.tiffin.faults.HistoryEvent.StoredDocument;
import dev.tiffin.faults.HistoryEvent.WroteDuringJob;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * All that the history has of one job of a {@link DailyExportClient}.
 *
 * @param older a newer snapshot was complete before it, and had not been undone
 * @param before what the store held after the job before it
 * @param erasedBefore the customers who were erased during earlier jobs
 * @param writes by customer, of whom none is written twice during one job
 */
record ExportJobHistory(
        ExportSent export,
        boolean older,
        Map<String, StoredDocument> before,
        Set<String> erasedBefore,
        Map<String, WroteDuringJob> writes,
        List<JobRested> rests) {
    static List<ExportJobHistory> allIn(RunHistory history) {
        Map<String, List<WroteDuringJob>> writes = history.by(WroteDuringJob.class, WroteDuringJob::job);
        Map<String, List<JobRested>> rests = history.by(JobRested.class, JobRested::job);
        List<ExportJobHistory> jobs = new ArrayList<>();
        for (List<ExportSent> exports : new TreeMap<>(history.by(ExportSent.class, ExportSent::namespace)).values()) {
            Map<String, StoredDocument> stored = Map.of();
            Set<String> erased = new HashSet<>();
            long newestComplete = Long.MIN_VALUE;
            for (ExportSent export : exports) {
                ExportJobHistory job = new ExportJobHistory(
                        export,
                        export.asOf() < newestComplete,
                        stored,
                        Set.copyOf(erased),
                        writes.getOrDefault(export.job(), List.of()).stream()
                                .collect(Collectors.toMap(WroteDuringJob::customer, write -> write)),
                        rests.getOrDefault(export.job(), List.of()));
                jobs.add(job);
                job.writes.values().stream()
                        .filter(WroteDuringJob::erases)
                        .forEach(gone -> erased.add(gone.customer()));
                if (!job.rests.isEmpty()) {
                    JobRested last = job.rests.get(job.rests.size() - 1);
                    stored = last.stored();
                    newestComplete =
                            last.stage() == JobStage.DONE ? Math.max(newestComplete, export.asOf()) : newestComplete;
                }
            }
        }
        return jobs;
    }

    StoredDocument documentBefore(String customer) {
        return before.getOrDefault(customer, StoredDocument.NONE);
    }

    /** The customer's direct write or erasure, if it had been acknowledged by then. */
    Optional<WroteDuringJob> writeBy(JobRested rest, String customer) {
        return Optional.ofNullable(writes.get(customer)).filter(write -> write.at() <= rest.at());
    }

    /** Those who have a document before the job or at this rest, a row, or a direct write. */
    Set<String> customers(JobRested rest) {
        Set<String> customers = new TreeSet<>(before.keySet());
        customers.addAll(rest.stored().keySet());
        customers.addAll(writes.keySet());
        export.rows().forEach(row -> customers.add(row.customer()));
        return customers;
    }

    /** What the complete job leaves for a customer whom nobody else writes, or null for no document. */
    String dataWhenDone(String customer) {
        return older || export.rejects(customer)
                ? documentBefore(customer).data()
                : export.validRows().get(customer);
    }
}
