package dev.tiffin.imports.jobs;

import static java.util.Objects.requireNonNull;

import dev.tiffin.documents.model.ImportOrder;
import dev.tiffin.documents.model.Namespace;
import dev.tiffin.documents.store.NamespaceLookup;
import dev.tiffin.documents.write.ImportOrders;
import dev.tiffin.imports.model.ImportJob;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.json.Problems;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A job's namespaces, and its place in their {@link ImportOrder}s. Safe on any thread. */
public record JobNamespaces(NamespaceLookup namespaces, ImportOrders orders, ImportJobs jobs) {
    /** Those of these namespaces that exist. */
    public Future<List<Namespace>> existing(Collection<String> names) {
        return Futures.mapBounded(
                        List.copyOf(names),
                        ImportJobs.MAX_PARALLEL_CALLS,
                        name -> Futures.unlessNotFound(namespaces.require(name)))
                .map(found -> found.stream().flatMap(Optional::stream).toList());
    }

    /** The namespace that a snapshot or a guarded job began in, or empty if that has been deleted since. */
    public Future<Optional<Namespace>> only(ImportJob job) {
        long incarnation = requireNonNull(requireNonNull(job.plan()).incarnation());
        return Futures.unlessNotFound(namespaces.require(job.namespace().orElseThrow()))
                .map(found -> {
                    if (found.isPresent() && found.get().incarnation() < incarnation) {
                        throw Problems.unavailable("this node hasn't caught up with the job's namespace", null);
                    }
                    return found.filter(namespace -> namespace.incarnation() == incarnation);
                });
    }

    public Future<?> recordEnd(ImportJob job, Namespace namespace, ImportOrder.Extent extent) {
        Instant asOf = requireNonNull(job.plan()).asOf().at();
        return orders.update(
                namespace,
                order -> order.with(
                        new ImportOrder.Snapshot(job.ref().rank(), job.ref().id(), asOf, extent, false)));
    }

    /** Gives the names of the later snapshots that still stand for what the job wrote. */
    public Future<List<String>> recordUndone(ImportJob job) {
        String rank = job.ref().rank();
        Instant asOf = requireNonNull(job.plan()).asOf().at();
        return forEach(job, namespace -> orders.update(namespace, order -> order.withUndone(rank, asOf)))
                .map(all -> all.stream()
                        .flatMap(order -> order.confirming(rank, asOf).stream())
                        .map(ImportOrder.Snapshot::id)
                        .toList());
    }

    /** Fails with a 409 if a later snapshot has yet to show whether it stands for what the job wrote. */
    Future<?> requireNoLaterSnapshot(ImportJob job) {
        Instant asOf = requireNonNull(job.plan()).asOf().at();
        return forEach(
                job,
                namespace -> orders.get(namespace)
                        .compose(order -> Futures.mapBounded(
                                order.runningAfter(job.ref().rank(), asOf),
                                1,
                                later -> requireStopped(namespace, later))));
    }

    private Future<ImportOrder> requireStopped(Namespace namespace, ImportOrder.Snapshot later) {
        return jobs.find(later.id()).compose(found -> {
            if (found.filter(job -> job.ref().rank().equals(later.job()) && !job.isStopped())
                    .isPresent()) {
                throw Problems.conflict("the later snapshot " + Problems.quote(later.id())
                        + " has not ended; first cancel or undo that, or let it finish");
            }
            return orders.update(namespace, order -> order.with(later.cancelled()));
        });
    }

    private <T> Future<List<T>> forEach(ImportJob job, Function<Namespace, Future<T>> action) {
        return existing(job.namespacesAmong(namespaces.live().keySet()))
                .compose(all -> Futures.mapBounded(all, ImportJobs.MAX_PARALLEL_CALLS, action));
    }
}
