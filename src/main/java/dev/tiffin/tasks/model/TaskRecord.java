package dev.tiffin.tasks.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.tiffin.api.Debounce;
import dev.tiffin.api.DedupeUntil;
import dev.tiffin.platform.json.Json;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A task as Kafka holds it. */
public record TaskRecord(
        String id,
        String name,
        @Nullable String key,
        Map<String, String> headers,
        Payload payload,
        Options options,
        History history,
        TaskFlow flow) {

    /** The name given to a record that can't be read as a task. It goes straight to the dead letters. */
    public static final String UNREADABLE = "tiffin.unreadable";

    private static final int MAX_ERROR_BYTES = 4096;

    /** Bytes that the engine never parses. Unless they are binary they are JSON, and no bytes are no payload. */
    public record Payload(byte[] bytes, boolean binary) {}

    /** What the submitter asked for. A null leaves it to the queue. */
    public record Options(
            @Nullable String dedupeKey,
            @Nullable Instant dueAt,
            @Nullable Instant expiresAt,
            @Nullable Duration timeout,
            @Nullable Integer maxAttempts) {
        public static final Options NONE = new Options(null, null, null, null, null);

        Options dueAt(@Nullable Instant time) {
            return new Options(dedupeKey, time, expiresAt, timeout, maxAttempts);
        }
    }

    /**
     * What Tiffin adds.
     *
     * @param token tells this submit from another with the same id, and rises with each submit to one node
     * @param turn which submit of its id this is, from 1, or 0 if the task's status isn't tracked
     */
    public record History(
            long submittedAt,
            long token,
            long turn,
            int failures,
            @Nullable String lastError) {}

    public boolean tracked() {
        return history.turn() > 0;
    }

    /** Whether anyone will see what its handler gives. */
    public boolean keepsResult() {
        return tracked() || flow.then() != null;
    }

    public boolean unreadable() {
        return name.equals(UNREADABLE);
    }

    public boolean expiredAt(long now) {
        return options.expiresAt() != null && options.expiresAt().toEpochMilli() <= now;
    }

    /** When it may start. A debounced task's {@code max_wait} may bring that forward. */
    public long dueAt() {
        if (options.dueAt() != null) {
            return options.dueAt().toEpochMilli();
        }
        Debounce debounce = flow.debounce();
        return history.submittedAt() + (debounce == null ? 0 : debounce.quiet().toMillis());
    }

    /** The task once its debounce is over, so that no retry or redrive of it supersedes a later task. */
    public TaskRecord released(@Nullable Instant dueAt) {
        return withDueAt(dueAt).withFlow(flow.withoutDebounce());
    }

    public boolean holdsKeyUntilEnded() {
        return flow.dedupeUntil() == DedupeUntil.ENDED;
    }

    public TaskRecord withHeaders(Map<String, String> newHeaders) {
        return new TaskRecord(id, name, key, newHeaders, payload, options, history, flow);
    }

    public TaskRecord withFlow(TaskFlow newFlow) {
        return new TaskRecord(id, name, key, headers, payload, options, history, newFlow);
    }

    public TaskRecord withDueAt(@Nullable Instant time) {
        return with(options.dueAt(time), history);
    }

    public TaskRecord withTurn(long turn) {
        return with(
                options,
                new History(history.submittedAt(), history.token(), turn, history.failures(), history.lastError()));
    }

    /** The task as it goes on after some failures, to be due again at {@code dueAt} or else to the dead letters. */
    public TaskRecord afterFailures(int failures, @Nullable String error, @Nullable Instant dueAt) {
        return with(
                options.dueAt(dueAt),
                new History(history.submittedAt(), history.token(), history.turn(), failures, error));
    }

    /** A dead letter as a new task. It keeps its token, and so its claim on its de-duplication key. Only one that was unreadable can be due later. */
    public TaskRecord redriven(long now) {
        return with(
                options.dueAt(options.dueAt() != null && dueAt() > now ? options.dueAt() : null),
                new History(now, history.token(), history.turn(), 0, null));
    }

    public TaskRecord withoutExpiry() {
        return with(
                new Options(options.dedupeKey(), options.dueAt(), null, options.timeout(), options.maxAttempts()),
                history);
    }

    private TaskRecord with(Options newOptions, History newHistory) {
        return new TaskRecord(id, name, key, headers, payload, newOptions, newHistory, flow);
    }

    /** Roughly the kibibytes that it takes in memory, and at least 1. Buffers are bounded in these. */
    public int weight() {
        int bytes = payload.bytes().length
                + flow.bytes()
                + (history.lastError() == null ? 0 : history.lastError().length());
        for (Map.Entry<String, String> header : headers.entrySet()) {
            bytes += header.getKey().length() + header.getValue().length();
        }
        return 1 + (bytes >> 10);
    }

    /** The fields that workers and operators both see. The payload's bytes are spliced in, never parsed. */
    public ObjectNode toJson(String queue, Map<String, String> shownHeaders) {
        ObjectNode json = Json.object()
                .put("id", id)
                .put("queue", queue)
                .put("name", name)
                .put("key", key);
        byte[] bytes = payload.bytes();
        if (payload.binary()) {
            json.put("payload_base64", bytes);
        } else {
            json.putRawValue("payload", new RawValue(bytes.length == 0 ? "null" : new String(bytes, UTF_8)));
        }
        shownHeaders.forEach(json.putObject("headers")::put);
        return json;
    }

    /** An error's first 4 KiB, ending on a whole character. */
    public static String truncateError(String error) {
        ByteBuffer kept = ByteBuffer.allocate(MAX_ERROR_BYTES);
        UTF_8.newEncoder().onMalformedInput(CodingErrorAction.REPLACE).encode(CharBuffer.wrap(error), kept, true);
        return new String(kept.array(), 0, kept.position(), UTF_8);
    }
}
