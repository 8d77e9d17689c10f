package dev.tiffin.documents.http;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.documents.model.Namespace;
import dev.tiffin.documents.model.Namespace.Subscription;
import dev.tiffin.documents.model.Shares;
import dev.tiffin.documents.namespaces.NamespaceDefinition;
import dev.tiffin.platform.input.DebounceTimes;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.input.ResourceNames;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A namespace as a request declares it and as a reply shows it. */
public final class NamespaceJson {
    /** Fixed, because the schema must fit in one item of the store together with the other settings. */
    private static final int MAX_SCHEMA_BYTES = 256 << 10;

    private static final int MAX_SCHEMA_NESTING = 200;
    private static final int MAX_SUBSCRIPTIONS = 20;
    private static final int MAX_TEXT = 200;
    private static final Duration MAX_TTL = Duration.ofDays(36_500);

    private enum SelfAccess {
        NONE,
        READ,
        WRITE
    }

    record View(
            String name,
            int version,
            String state,
            String owner,
            @Nullable Duration ttl,
            String selfAccess,
            List<Subscription> onChange,
            @Nullable Duration history,
            @Nullable BigDecimal maxCleared,
            JsonNode schema) {}

    private NamespaceJson() {}

    static View view(Namespace namespace) {
        return new View(
                namespace.name(),
                namespace.version(),
                namespace.deleting() ? "deleting" : "active",
                namespace.owner(),
                namespace.ttl(),
                namespace.selfAccess(),
                namespace.onChange(),
                namespace.history(),
                namespace.maxCleared(),
                namespace.schema());
    }

    public static NamespaceDefinition definition(JsonNode json, RequestLimits limits) {
        RequestField body = RequestField.root(json)
                .ignoring("name", "version", "state")
                .object("schema", "owner", "ttl", "self_access", "on_change", "history", "max_cleared");
        return new NamespaceDefinition(
                body.get("owner").text(MAX_TEXT),
                schema(body.get("schema")),
                body.get("ttl")
                        .optional(ttl -> ttl.duration(Duration.ofMillis(1), MAX_TTL))
                        .orElse(null),
                body.get("self_access")
                        .optional(access -> access.oneOf(SelfAccess.class))
                        .orElse(SelfAccess.NONE)
                        .name()
                        .toLowerCase(Locale.ROOT),
                body.get("on_change")
                        .optional(list -> subscriptions(list, limits))
                        .orElse(List.of()),
                body.get("history")
                        .optional(time -> time.duration(Duration.ofMillis(1), MAX_TTL))
                        .orElse(null),
                body.get("max_cleared").optional(Shares::parse).orElse(null));
    }

    private static JsonNode schema(RequestField field) {
        JsonNode schema = field.json();
        if (!schema.isObject() && !schema.isBoolean()) {
            throw field.refuse(field.isPresent() ? "must be a JSON Schema: an object, true or false" : "is required");
        }
        int bytes = Json.bytes(schema).length;
        if (bytes > MAX_SCHEMA_BYTES) {
            throw Problems.field(413, "/schema", "is " + bytes + " bytes; the limit is " + MAX_SCHEMA_BYTES);
        }
        if (RequestLimits.deeperThan(MAX_SCHEMA_NESTING, schema)) {
            throw Problems.field(413, "/schema", "is nested deeper than the limit of " + MAX_SCHEMA_NESTING);
        }
        return schema;
    }

    private static List<Subscription> subscriptions(RequestField field, RequestLimits limits) {
        Set<List<String>> seen = new HashSet<>();
        return field.list(entry -> {
            entry.object("queue", "name", "debounce");
            Subscription subscription = new Subscription(
                    submittableName(entry.get("queue"), "queues", queue -> ResourceNames.check("queue", queue)),
                    submittableName(entry.get("name"), "tasks", name -> limits.checkId("it", name)),
                    entry.get("debounce").optional(NamespaceJson::debounce).orElse(null));
            if (!seen.add(List.of(subscription.queue(), subscription.name()))) {
                throw entry.refuse("repeats an earlier subscription");
            }
            if (seen.size() > MAX_SUBSCRIPTIONS) {
                throw field.refuse("must have at most " + MAX_SUBSCRIPTIONS + " subscriptions");
            }
            return subscription;
        });
    }

    private static Namespace.ChangeDebounce debounce(RequestField field) {
        field.object("wait", "max_wait");
        Duration quiet = field.get("wait").duration();
        Duration maxWait =
                field.get("max_wait").optional(RequestField::duration).orElse(null);
        DebounceTimes.check(quiet, maxWait, field);
        return new Namespace.ChangeDebounce(quiet, maxWait);
    }

    /** Changes for a queue or a task name that a submit refuses would wait for ever. */
    private static String submittableName(RequestField field, String what, UnaryOperator<String> check) {
        String name = field.text();
        if (name.startsWith("tiffin.")) {
            throw field.refuse("must not start with 'tiffin.', which marks Tiffin's own " + what);
        }
        return field.checked(() -> check.apply(name));
    }
}
