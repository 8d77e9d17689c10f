package dev.tiffin.documents.namespaces;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.Task;
import dev.tiffin.api.TaskType;
import dev.tiffin.documents.model.ChangeTask;
import dev.tiffin.documents.model.DocumentChange;
import dev.tiffin.documents.model.Namespace;
import dev.tiffin.documents.model.NamespaceCatalogEntry;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.StoredFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Changes to one namespace, on their way to one subscriber.
 *
 * @param format the version of this record's layout, as it waits in {@link #DEFERRED}
 * @param payloads those of the subscriber's tasks
 */
record OnChangeBatch(
        int format,
        String namespace,
        String queue,
        String name,
        Namespace.@Nullable ChangeDebounce debounce,
        List<JsonNode> payloads) {
    private static final StoredFormat FORMAT = new StoredFormat("a deferred on_change task", 1);
    static final TaskType<JsonNode> DEFERRED = TaskType.of(OnChangeSubmitter.QUEUE, "notify", JsonNode.class);

    static OnChangeBatch of(String namespace, Namespace.Subscription to, List<DocumentChange> changes) {
        List<JsonNode> payloads =
                changes.stream().map(DocumentChange::taskPayload).toList();
        return new OnChangeBatch(FORMAT.version(), namespace, to.queue(), to.name(), to.debounce(), payloads);
    }

    /** Empty for a newer format, which may have any shape. */
    static Optional<OnChangeBatch> read(JsonNode stored) {
        return FORMAT.isNewer(stored.path("format").asLong())
                ? Optional.empty()
                : Optional.of(Json.MAPPER.convertValue(stored, OnChangeBatch.class));
    }

    int size() {
        return payloads.size();
    }

    /** The changes at the positions that pass the test. */
    OnChangeBatch filter(IntPredicate position) {
        List<JsonNode> kept = IntStream.range(0, size())
                .filter(position)
                .mapToObj(payloads::get)
                .toList();
        return new OnChangeBatch(format, namespace, queue, name, debounce, kept);
    }

    Task<JsonNode> asDeferredTask() {
        return DEFERRED.task(Json.MAPPER.valueToTree(this));
    }

    List<Task<JsonNode>> tasks(boolean mayDebounce) {
        Namespace.Subscription to = new Namespace.Subscription(queue, name, mayDebounce ? debounce : null);
        return payloads.stream().map(payload -> ChangeTask.of(to, payload)).toList();
    }

    boolean isWantedBy(Map<String, NamespaceCatalogEntry> entries) {
        return Optional.ofNullable(entries.get(namespace))
                .map(NamespaceCatalogEntry::namespace)
                .filter(home -> home.onChange().stream().anyMatch(subscription -> subscription.isFor(queue, name)))
                .isPresent();
    }
}
