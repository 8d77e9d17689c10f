package dev.tiffin.metadata.namespaces;

import dev.tiffin.metadata.core.Change;
import dev.tiffin.metadata.core.Namespace;
import dev.tiffin.settings.Catalog;
import dev.tiffin.wire.Limits;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Turns the change feed into the tasks that each namespace's {@code on_change} asks for. */
public final class Subscriptions {
    /** The change feed's group. */
    public static final String GROUP = "on-change";

    /** Small enough for one task's payload, whatever the customers' ids. */
    private static final int MAX_PER_SUBMIT = 100;

    /** Each batch reads one item that all nodes share, so small batches are spaced out. */
    private static final long SPACING_MS = 50;

    private final Vertx vertx;
    private final Catalog<Registration> catalog;
    private final Notifier notifier;
    private final int perSubmit;

    public Subscriptions(Vertx vertx, Catalog<Registration> catalog, Notifier notifier, Limits limits) {
        this.vertx = vertx;
        this.catalog = catalog;
        this.notifier = notifier;
        this.perSubmit = Math.min(MAX_PER_SUBMIT, limits.requestEntries());
    }

    /** Succeeds once all the changes' tasks are durable. */
    public Future<?> take(List<Change> changes) {
        Map<String, List<Change>> byNamespace = changes.stream()
                // An erasure reaches every namespace, with version 0 where there never was a document.
                .filter(change -> change.kind() != Change.Kind.RENEWED && change.version() > 0)
                .collect(Collectors.groupingBy(Change::namespace));
        if (byNamespace.isEmpty()) {
            return Future.succeededFuture();
        }
        Future<Void> spaced = changes.size() < MAX_PER_SUBMIT ? vertx.timer(SPACING_MS) : Future.succeededFuture();
        // The usual snapshot could lack a subscription that was made, on another node, just before these writes.
        return catalog.current()
                .compose(registrations -> Future.join(byNamespace.entrySet().stream()
                        .flatMap(group ->
                                Optional.ofNullable(registrations.get(group.getKey()))
                                        .map(Registration::namespace)
                                        .stream()
                                        .flatMap(namespace -> notices(namespace, group.getValue())))
                        .map(notifier::send)
                        .toList()))
                .compose(sent -> spaced);
    }

    private Stream<Notices> notices(Namespace namespace, List<Change> changes) {
        List<Change> own = changes.stream()
                .filter(change -> change.incarnation() == namespace.incarnation())
                .toList();
        return namespace.onChange().stream()
                .flatMap(subscription -> IntStream.iterate(0, from -> from < own.size(), from -> from + perSubmit)
                        .mapToObj(from -> Notices.of(
                                namespace.name(),
                                subscription,
                                own.subList(from, Math.min(own.size(), from + perSubmit)))));
    }
}
