package dev.tiffin.testkit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.documents.model.DocumentWriteJson;
import dev.tiffin.documents.model.HistoryRequest;
import dev.tiffin.documents.read.ReadResult;
import dev.tiffin.platform.calls.CallAddressNames;
import dev.tiffin.platform.calls.TaskListJson;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.input.ResourceNames;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.finding.TaskListRequest;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Answers a client's calls with the JSON that a node's bridge would send. Safe on any thread. */
record InMemoryBridge(
        Object lock,
        RequestLimits limits,
        InMemoryTasks tasks,
        InMemoryMetadata metadata,
        ManualDispatcher dispatcher) {

    /** Refuses by throwing. */
    JsonNode answer(String address, byte[] json) {
        RequestField body = RequestField.root(Json.parse(json));
        if (address.equals(CallAddressNames.STATUS) && body.get("wait").isPresent()) {
            dispatcher.run(
                    body.get("wait").duration(),
                    () -> tasks.status(queue(body), id(body)).state().isFinal());
        }
        synchronized (lock) {
            tasks.submitForwarded();
            return switch (address) {
                case CallAddressNames.SUBMIT -> write(() -> submit(body));
                case CallAddressNames.STATUS ->
                    tasks.status(queue(body), id(body)).json();
                case CallAddressNames.CANCEL ->
                    write(() -> tasks.search(queue(body))
                            .cancel(id(body), ref(body))
                            .json());
                case TaskListJson.RUN ->
                    write(() -> tasks.search(queue(body))
                            .runNow(id(body), ref(body))
                            .json());
                case TaskListJson.LIST -> tasks.search(queue(body)).list(TaskListRequest.parse(body));
                case CallAddressNames.OPEN_BATCH -> write(() -> tasks.batches().open(id(body), body));
                case CallAddressNames.CLOSE_BATCH -> write(() -> tasks.batches().close(id(body), body.get("tasks")));
                case CallAddressNames.ABANDON_BATCH ->
                    write(() -> tasks.batches().abandon(id(body)));
                case CallAddressNames.BATCH_STATUS -> tasks.batches().status(id(body));
                case CallAddressNames.READ -> read(body.get("customer_id").id(limits), body);
                case CallAddressNames.LOOKUP -> lookup(body);
                case CallAddressNames.HISTORY ->
                    Json.parse(Json.bytes(metadata.history(HistoryRequest.read(body.json(), limits))));
                case CallAddressNames.WRITE ->
                    write(() -> Json.parse(metadata.write(DocumentWriteJson.read(
                                    body.json(), limits, InMemoryMetadata.AUTHOR, (customer, namespace) -> {}))
                            .json()));
                case CallAddressNames.ERASE ->
                    write(() -> erase(body.get("customer_id").id(limits)));
                default -> throw new UnsupportedOperationException("the test kit does not model " + address);
            };
        }
    }

    private static JsonNode write(Supplier<JsonNode> call) {
        try {
            return call.get();
        } catch (TiffinException refusal) {
            throw Problems.ofWrite(refusal);
        }
    }

    private JsonNode submit(RequestField body) {
        ArrayNode ids = Json.array();
        tasks.submit(queue(body), body.get("tasks")).forEach(ids::add);
        return Json.object().set("ids", ids);
    }

    private JsonNode read(String customerId, RequestField body) {
        Set<String> named = body.get("namespaces")
                .optional(names -> Set.copyOf(names.list(name -> ResourceNames.check("namespace", name.text()))))
                .orElse(null);
        return Json.parse(new ReadResult(metadata.read(customerId), ReadResult.Source.STORE, 0).json(named));
    }

    private JsonNode lookup(RequestField body) {
        List<String> ids = limits.checkLookup(body.get("customer_ids").list(id -> id.id(limits)));
        ArrayNode items = Json.array();
        ids.forEach(id -> items.add(read(id, body)));
        return Json.object().set("items", items);
    }

    private JsonNode erase(String customerId) {
        metadata.erase(customerId);
        return Json.object().put("customer_id", customerId).put("erased", true);
    }

    private static String queue(RequestField body) {
        return body.get("queue").text();
    }

    private static @Nullable String ref(RequestField body) {
        return body.get("ref").optional(RequestField::text).orElse(null);
    }

    private String id(RequestField body) {
        return body.get("id").id(limits);
    }
}
