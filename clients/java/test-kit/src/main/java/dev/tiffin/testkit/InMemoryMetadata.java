package dev.tiffin.testkit;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException.FieldError;
import dev.tiffin.documents.http.NamespaceJson;
import dev.tiffin.documents.model.CustomerView;
import dev.tiffin.documents.model.DocumentChange;
import dev.tiffin.documents.model.DocumentEdit;
import dev.tiffin.documents.model.DocumentKey;
import dev.tiffin.documents.model.DocumentState;
import dev.tiffin.documents.model.DocumentVersion;
import dev.tiffin.documents.model.DocumentWriteRequest;
import dev.tiffin.documents.model.HistoryPageBuilder;
import dev.tiffin.documents.model.HistoryRequest;
import dev.tiffin.documents.model.IdempotencyReceipts;
import dev.tiffin.documents.model.IdempotencyReceipts.Receipt;
import dev.tiffin.documents.model.KeptVersion;
import dev.tiffin.documents.model.Namespace;
import dev.tiffin.documents.model.WritePrecondition;
import dev.tiffin.documents.namespaces.SchemaBudgets;
import dev.tiffin.platform.auth.CallerIdentity;
import dev.tiffin.platform.input.Page;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.input.ResourceNames;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.schema.validate.CompiledSchema;
import dev.tiffin.schema.validate.SchemaErrors;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** Namespaces and documents, to which the node's own rules apply each write. Guarded by the kit's lock. */
final class InMemoryMetadata {
    /** As on a node without auth. */
    static final String AUTHOR = CallerIdentity.TRUSTED.authorName();

    private record ReceiptKey(String customerId, String namespace, long digest) {}

    private final RequestLimits limits;
    private final Clock clock;
    private final BiConsumer<Namespace.Subscription, DocumentChange> onChange;
    private final Map<String, Namespace> namespaces = new TreeMap<>();
    private final Map<String, CompiledSchema> schemas = new HashMap<>();
    private final Map<String, Map<String, DocumentState>> byCustomer = new HashMap<>();
    /** Newest first. */
    private final Map<DocumentKey, Deque<KeptVersion>> keptVersions = new HashMap<>();

    /** A document's state holds only so many receipts. */
    private final Map<ReceiptKey, Receipt> archivedReceipts = new HashMap<>();

    InMemoryMetadata(RequestLimits limits, Clock clock, BiConsumer<Namespace.Subscription, DocumentChange> onChange) {
        this.limits = limits;
        this.clock = clock;
        this.onChange = onChange;
    }

    void define(String name, JsonNode settings) {
        Namespace before = namespaces.get(ResourceNames.check("namespace", name));
        int version = before == null ? 1 : before.version() + (before.schema().equals(settings.get("schema")) ? 0 : 1);
        Namespace namespace = NamespaceJson.definition(settings, limits).toNamespace(name, 1, version);
        schemas.put(name, SchemaBudgets.compile(namespace.schema()));
        namespaces.put(name, namespace);
    }

    CustomerView read(String customerId) {
        List<DocumentVersion> stored = new ArrayList<>();
        byCustomer.getOrDefault(customerId, Map.of()).forEach((namespace, state) -> {
            if (state.document() != null) {
                stored.add(new DocumentVersion(
                        namespace,
                        state.incarnation(),
                        state.version(),
                        state.changed().at(),
                        state.expires(),
                        state.document()));
            }
        });
        return CustomerView.of(customerId, stored, namespaces, clock.instant());
    }

    Page<JsonNode> history(HistoryRequest request) {
        DocumentKey key = request.key();
        DocumentState present = byCustomer
                .getOrDefault(key.customerId(), Map.of())
                .getOrDefault(key.namespace(), DocumentState.NONE)
                .asSeenBy(require(key.namespace()));
        HistoryPageBuilder page = new HistoryPageBuilder(request, present, clock.instant());
        keptVersions.getOrDefault(key, new ArrayDeque<>()).stream()
                .filter(kept -> kept.until().isAfter(clock.instant()))
                .forEach(kept -> page.offer(kept.state()));
        return page.page();
    }

    private Namespace require(String name) {
        Namespace namespace = namespaces.get(name);
        if (namespace == null) {
            throw Problems.notFound("there is no namespace " + Problems.quote(name));
        }
        return namespace;
    }

    DocumentWriteRequest.Result write(DocumentWriteRequest write) {
        Namespace namespace = require(write.namespace());
        Map<String, DocumentState> documents = byCustomer.computeIfAbsent(write.customerId(), id -> new TreeMap<>());
        Receipt archived = write.keyDigest()
                .map(digest -> archivedReceipts.get(new ReceiptKey(write.customerId(), write.namespace(), digest)))
                .filter(receipt -> receipt.expires().isAfter(clock.instant()))
                .orElse(null);
        DocumentWriteRequest.Plan plan = write.plan(
                documents.getOrDefault(write.namespace(), DocumentState.NONE),
                archived,
                namespace,
                limits,
                clock.instant());
        if (plan.toValidate() != null) {
            validate(namespace, plan.toValidate());
        }
        if (plan.next() != null) {
            documents.put(write.namespace(), archiveSurplus(write, plan.next()));
        }
        plan.replaced()
                .ifPresent(kept -> keptVersions
                        .computeIfAbsent(
                                new DocumentKey(write.customerId(), write.namespace()), key -> new ArrayDeque<>())
                        .addFirst(kept));
        DocumentChange change = plan.change();
        if (change != null && change.startsTasks()) {
            namespace.onChange().forEach(subscriber -> onChange.accept(subscriber, change));
        }
        return plan.result();
    }

    void erase(String customerId) {
        for (String namespace : namespaces.keySet()) {
            write(new DocumentWriteRequest(
                    customerId, namespace, DocumentEdit.ERASE, WritePrecondition.NONE, null, AUTHOR));
            keptVersions.remove(new DocumentKey(customerId, namespace));
        }
    }

    private void validate(Namespace namespace, JsonNode document) {
        List<FieldError> faults = Objects.requireNonNull(schemas.get(namespace.name()))
                .check(document, SchemaBudgets.forDocument(document));
        if (!faults.isEmpty()) {
            throw SchemaErrors.ofDocument("does not match", namespace.name(), namespace.version(), faults);
        }
    }

    private DocumentState archiveSurplus(DocumentWriteRequest write, DocumentState state) {
        List<Receipt> surplus = state.receipts().surplus(IdempotencyReceipts.KEPT, clock.instant());
        surplus.forEach(receipt ->
                archivedReceipts.put(new ReceiptKey(write.customerId(), write.namespace(), receipt.key()), receipt));
        return state.withoutReceipts(Set.copyOf(surplus));
    }
}
