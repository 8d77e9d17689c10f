package dev.tiffin.client.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.tiffin.api.AsyncTaskHandler;
import dev.tiffin.api.ClientObserver;
import dev.tiffin.api.Delivery;
import dev.tiffin.api.Outcome;
import dev.tiffin.api.TaskType;
import dev.tiffin.api.ValueCodec;
import dev.tiffin.platform.calls.SubmitRules;
import dev.tiffin.platform.calls.UserJson;
import dev.tiffin.platform.json.Durations;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs an application's handler on a delivery, on the calling thread, and gives the entry that settles it.
 *
 * @param blocking whether the handler keeps its thread until it is done
 */
public record HandlerRunner<T>(
        TaskType<T> type, AsyncTaskHandler<T> handler, boolean blocking, ValueCodec codec, ClientObserver observer) {
    private static final Logger LOG = LoggerFactory.getLogger(HandlerRunner.class);

    /** A node keeps no more of an error. */
    private static final int MAX_ERROR_LENGTH = 4096;

    /** The future never fails, since the task's slot would then never come back. */
    public CompletableFuture<ObjectNode> run(JsonNode delivery, DeliveryControl control) {
        CompletableFuture<ObjectNode> entry = new CompletableFuture<>();
        String id = delivery.path("delivery").asText();
        try {
            handle(delivery, control)
                    .whenComplete((outcome, failure) ->
                            entry.complete(failure == null ? settle(id, outcome) : thrown(id, control, failure)));
        } catch (Throwable e) {
            entry.complete(thrown(id, control, e));
        }
        return entry;
    }

    private CompletionStage<Outcome> handle(JsonNode json, DeliveryControl control) throws Exception {
        Delivery<T> delivery;
        try {
            delivery = new JsonDelivery<>(json, type, UserJson.payload(type, payload(json), codec), codec, control);
        } catch (IOException | RuntimeException | LinkageError e) {
            return CompletableFuture.completedFuture(
                    Outcome.fail("the payload is not a " + type.payloadType().getName() + ": " + Problems.describe(e)));
        }
        return observer.aroundHandler(
                delivery, () -> requireNonNull(handler.handle(delivery), "the handler gave null instead of a stage"));
    }

    private static byte[] payload(JsonNode delivery) throws IOException {
        if (delivery.hasNonNull("payload_base64")) {
            return delivery.path("payload_base64").binaryValue();
        }
        return delivery.hasNonNull("payload") ? UserJson.text(delivery.path("payload")) : new byte[0];
    }

    private ObjectNode settle(String delivery, @Nullable Outcome outcome) {
        if (outcome == null) {
            return entry(delivery, Outcome.retry("the handler gave null instead of an outcome"));
        }
        ObjectNode entry = entry(delivery, outcome);
        try {
            outcome.result()
                    .map(result -> new String(UserJson.write("the result", result, codec), UTF_8))
                    .ifPresent(json -> entry.putRawValue("result", new RawValue(json)));
        } catch (Throwable unkept) {
            // The work is done, so running it again would be the greater harm.
            LOG.warn("A task of {} is done, but its result is lost: {}", type, Problems.describe(unkept));
        }
        return entry;
    }

    private ObjectNode thrown(String delivery, DeliveryControl control, Throwable failure) {
        Throwable cause = Problems.unwrap(failure);
        if (!control.stopRequested()) {
            LOG.warn("The handler of {} failed", type, cause);
        }
        StringWriter trace = new StringWriter();
        cause.printStackTrace(new PrintWriter(trace));
        return entry(delivery, Outcome.retry(trace.toString()));
    }

    /** The entry for an outcome, without its result. */
    static ObjectNode entry(String delivery, Outcome outcome) {
        ObjectNode entry = entry(delivery, outcome.kind().name().toLowerCase(Locale.ROOT));
        // Through UTF-8, which mends half of a surrogate pair. A node would refuse that.
        outcome.error()
                .map(error ->
                        new String(Problems.shorten(error, MAX_ERROR_LENGTH).getBytes(UTF_8), UTF_8))
                .ifPresent(error -> entry.put("error", error));
        outcome.delay()
                .map(delay -> delay.compareTo(Durations.MAX) > 0 ? Durations.MAX : delay)
                .ifPresent(delay -> entry.put("delay", Durations.format(SubmitRules.wholeMillis("delay", delay))));
        return entry;
    }

    static ObjectNode entry(String delivery, String outcome) {
        return Json.object().put("delivery", delivery).put("outcome", outcome);
    }
}
