package dev.tiffin.imports.jobs;

import static java.util.Objects.requireNonNullElse;

import dev.tiffin.api.TiffinException;
import dev.tiffin.documents.model.DocumentKey;
import dev.tiffin.documents.store.DocumentStore;
import dev.tiffin.imports.model.RejectedRow;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.input.Page;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Problems;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lists a job's rejected rows. A cause may quote a cell, so an erased customer's is withheld. Safe on any thread. */
public record ImportRejects(ImportJobs jobs, DocumentStore documents, RequestLimits limits) {
    private static final String WITHHELD = "the customer has been erased since, so the cause is not shown";

    public Future<Page<RejectedRow>> page(String id, Page.Query query, ImportAccess access) {
        String after = requireNonNullElse(query.after(), "0");
        if (!after.matches("[0-9]{1,18}")) {
            throw Problems.malformed("the cursor is not one that this list gave as 'next'");
        }
        return jobs.require(id, access)
                .compose(job -> jobs.progress(job.ref())
                        .rejects(Long.parseLong(after), query.limit())
                        .compose(page -> erasedSince(job.ref().began(), page.items())
                                .map(erased -> new Page<>(
                                        page.items().stream()
                                                .map(reject -> erased.contains(reject.customerId())
                                                        ? new RejectedRow(reject.row(), reject.customerId(), WITHHELD)
                                                        : reject)
                                                .toList(),
                                        page.next()))));
    }

    private Future<Set<String>> erasedSince(Instant time, List<RejectedRow> rejects) {
        Set<DocumentKey> unread = rejects.stream()
                .flatMap(reject -> Stream.ofNullable(reject.customerId()))
                .filter(this::isId)
                .map(DocumentKey::ofErasure)
                .collect(Collectors.toCollection(HashSet::new));
        Set<String> erased = new HashSet<>();
        return Futures.repeat(() -> unread.isEmpty()
                        ? Future.succeededFuture(false)
                        : documents
                                .getMany(unread.stream()
                                        .limit(DocumentStore.BATCH)
                                        .collect(Collectors.toSet()))
                                .map(found -> {
                                    found.values().stream()
                                            .filter(item ->
                                                    item.state().latest().at().isAfter(time))
                                            .forEach(item -> erased.add(item.customerId()));
                                    if (!unread.removeAll(found.keySet())) {
                                        throw Problems.overloaded("the store is throttling reads");
                                    }
                                    return true;
                                }))
                .map(erased);
    }

    private boolean isId(String text) {
        try {
            limits.checkId("customer_id", text);
            return true;
        } catch (TiffinException e) {
            return false;
        }
    }
}
