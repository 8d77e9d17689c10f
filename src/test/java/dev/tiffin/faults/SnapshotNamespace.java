package dev.tiffin.faults;

import static dev.tiffin.faults.HistoryRecorder.now;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.faults.HistoryEvent.NamespaceRead;
import dev.tiffin.faults.HistoryEvent.StoredDocument;
import dev.tiffin.platform.json.Json;
import dev.tiffin.testing.TestHttpClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A namespace that takes daily snapshots: its settings, and reads of many of its customers at once. */
record SnapshotNamespace(String name, boolean guarded) {
    private static final int LOOKUP_LIMIT = 500;

    void prepare(FailoverClient client) throws InterruptedException {
        String guard = guarded ? "\"max_cleared\": " + ExportSource.GUARD_SHARE + "," : "";
        client.callUntilOk("PUT", "/v1/namespaces/" + name, """
                {"owner": "faults", "schema": {"properties": {"n": {"type": "integer"}}}, %s
                 "on_change": [{"queue": "%s", "name": "changed"}]}""".formatted(guard, WritingClient.CHANGES));
    }

    /** By a consistent read, and without the customers who have no document. */
    Map<String, StoredDocument> stored(FailoverClient client, List<String> customers) throws InterruptedException {
        Map<String, StoredDocument> stored = new TreeMap<>();
        for (String lookup : lookups(customers)) {
            client.callUntilOk("POST", "/v1/metadata/lookup?consistent=true", lookup)
                    .get("items")
                    .forEach(item -> stored.put(item.get("customer_id").asText(), documentIn(item)));
        }
        stored.values().removeIf(StoredDocument.NONE::equals);
        return stored;
    }

    /** One try at the client's node, which also fills its cache. It gives a read for each source that answered. */
    List<NamespaceRead> read(FailoverClient client, List<String> customers) {
        List<NamespaceRead> reads = new ArrayList<>();
        for (String lookup : lookups(customers)) {
            long sent = now();
            FailoverClient.Reply reply = client.call("POST", "/v1/metadata/lookup", lookup);
            if (reply.ok()) {
                reply.answer()
                        .json()
                        .get("items")
                        .valueStream()
                        .collect(Collectors.groupingBy(
                                item -> item.get("source").asText(),
                                Collectors.toMap(item -> item.get("customer_id").asText(), this::documentIn)))
                        .forEach((source, documents) ->
                                reads.add(new NamespaceRead(now(), sent, name, reply.node(), source, documents)));
            }
        }
        return reads;
    }

    /** What the store, the copy and each node's cache hold at the end of the run. */
    List<NamespaceRead> readAtEnd(FailoverClient client, TestHttpClient fallback, List<String> customers)
            throws InterruptedException {
        long sent = now();
        Map<String, StoredDocument> stored = stored(client, customers);
        Map<String, StoredDocument> copied = new TreeMap<>();
        for (String customer : customers) {
            stored.putIfAbsent(customer, StoredDocument.NONE);
            copied.put(
                    customer,
                    documentIn(fallback.get(ReadingClient.path(customer))
                            .expect(200)
                            .json()));
        }
        List<NamespaceRead> reads = new ArrayList<>();
        reads.add(new NamespaceRead(now(), sent, name, "any", "consistent", stored));
        reads.add(new NamespaceRead(now(), sent, name, "fallback", "copy", copied));
        for (int node = 0; node < FleetUnderTest.NODES; node++) {
            client.useNode(node);
            read(client, customers).stream()
                    .filter(read -> read.source().equals("cache"))
                    .forEach(read -> reads.add(
                            new NamespaceRead(read.at(), read.sent(), name, read.node(), "last", read.documents())));
        }
        return reads;
    }

    private StoredDocument documentIn(JsonNode customer) {
        JsonNode document = customer.get("namespaces").get(name);
        return document == null
                ? StoredDocument.NONE
                : new StoredDocument(
                        document.get("version").asLong(), document.get("data").toString());
    }

    private static List<String> lookups(List<String> customers) {
        return IntStream.iterate(0, from -> from < customers.size(), from -> from + LOOKUP_LIMIT)
                .mapToObj(from -> customers.subList(from, Math.min(customers.size(), from + LOOKUP_LIMIT)))
                .map(ids -> new String(Json.bytes(Map.of("customer_ids", ids)), UTF_8))
                .toList();
    }
}
