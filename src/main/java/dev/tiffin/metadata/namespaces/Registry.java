package dev.tiffin.metadata.namespaces;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.bus.Futures;
import dev.tiffin.metadata.Namespaces;
import dev.tiffin.metadata.core.Namespace;
import dev.tiffin.settings.Catalog;
import dev.tiffin.wire.Names;
import dev.tiffin.wire.Problems;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The fleet's namespaces as this node knows them. */
public final class Registry implements Namespaces {
    private record View(Map<String, Registration> source, Map<String, Namespace> live) {}

    private final Catalog<Registration> catalog;
    private final Validator validator;
    private volatile View view = new View(Map.of(), Map.of());

    public Registry(Catalog<Registration> catalog, Lanes lanes, MeterRegistry meters) {
        this.catalog = catalog;
        this.validator = new Validator(lanes, meters);
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // A catalog's snapshot stays the same object until it changes.
    public Map<String, Namespace> live() {
        View known = view;
        return known.source == catalog.all() ? known.live : refresh();
    }

    private synchronized Map<String, Namespace> refresh() {
        Map<String, Registration> source = catalog.all();
        Map<String, Namespace> live = Registration.liveAmong(source);
        view = new View(source, live.equals(view.live) ? view.live : live);
        return view.live;
    }

    @Override
    public Future<Namespace> require(String name) {
        Namespace known = live().get(name);
        if (known != null) {
            return Future.succeededFuture(known);
        }
        return fetch(name).map(namespace -> {
            if (namespace.deleting()) {
                throw Problems.unknown("the namespace " + Problems.quote(name) + " has been deleted");
            }
            return namespace;
        });
    }

    /** From the store, also while it is being deleted. Fails with 400 for a bad name and 404 for an unknown one. */
    public Future<Namespace> fetch(String name) {
        return Futures.attempt(() -> catalog.fetch(Names.check("namespace", name)))
                .map(entry -> entry.map(Registration::namespace).orElseThrow(() -> unknown(name)));
    }

    /** By name, with those that are being deleted. */
    public Map<String, Namespace> all() {
        return catalog.all().values().stream()
                .flatMap(entry -> Stream.ofNullable(entry.namespace()))
                .collect(Collectors.toMap(Namespace::name, namespace -> namespace));
    }

    static TiffinException unknown(String name) {
        return Problems.unknown("there is no namespace " + Problems.quote(name));
    }

    @Override
    public Future<List<Optional<TiffinException>>> validate(Namespace namespace, List<JsonNode> documents) {
        return validator.validate(namespace, documents);
    }
}
