package dev.tiffin.tasks.model;

import dev.tiffin.tasks.model.TaskRecord.History;
import dev.tiffin.tasks.model.TaskRecord.Options;
import dev.tiffin.tasks.model.TaskRecord.Payload;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A task's envelope: everything but its payload, in one header. docs/formats.md gives the layout. */
public final class TaskCodec {
    /** The Kafka header that holds an envelope. An unreadable task has it too, in Base64. */
    public static final String HEADER = "tiffin";

    /** A task with no {@link TaskFlow} has this version, which every release reads. */
    private static final int PLAIN_VERSION = 1;

    private static final int FLOW_VERSION = 2;

    private static final int BINARY = 1;
    private static final int KEY = 1 << 1;
    private static final int DEDUPE_KEY = 1 << 2;
    private static final int DUE_AT = 1 << 3;
    private static final int EXPIRES_AT = 1 << 4;
    private static final int TIMEOUT = 1 << 5;
    private static final int MAX_ATTEMPTS = 1 << 6;
    private static final int LAST_ERROR = 1 << 7;
    private static final int ANY_OPTION = DEDUPE_KEY | DUE_AT | EXPIRES_AT | TIMEOUT | MAX_ATTEMPTS;

    private TaskCodec() {}

    public static byte[] envelope(TaskRecord task) {
        Options options = task.options();
        History history = task.history();
        BinaryWriter out = new BinaryWriter();
        boolean plain = task.flow().equals(TaskFlow.NONE);
        out.varint(plain ? PLAIN_VERSION : FLOW_VERSION);
        out.varint((task.payload().binary() ? BINARY : 0)
                | flag(task.key(), KEY)
                | flag(options.dedupeKey(), DEDUPE_KEY)
                | flag(options.dueAt(), DUE_AT)
                | flag(options.expiresAt(), EXPIRES_AT)
                | flag(options.timeout(), TIMEOUT)
                | flag(options.maxAttempts(), MAX_ATTEMPTS)
                | flag(history.lastError(), LAST_ERROR));
        out.text(task.id());
        out.text(task.name());
        Optional.ofNullable(task.key()).ifPresent(out::text);
        out.varint(task.headers().size());
        task.headers().forEach((name, value) -> {
            out.text(name);
            out.text(value);
        });
        Optional.ofNullable(options.dedupeKey()).ifPresent(out::text);
        Optional.ofNullable(options.dueAt()).ifPresent(time -> out.varint(Math.max(0, time.toEpochMilli())));
        Optional.ofNullable(options.expiresAt()).ifPresent(time -> out.varint(Math.max(0, time.toEpochMilli())));
        Optional.ofNullable(options.timeout()).ifPresent(timeout -> out.varint(timeout.toMillis()));
        Optional.ofNullable(options.maxAttempts()).ifPresent(out::varint);
        out.varint(history.submittedAt());
        out.fixedLong(history.token());
        out.varint(history.turn());
        out.varint(history.failures());
        Optional.ofNullable(history.lastError()).ifPresent(out::text);
        if (!plain) {
            TaskFlowCodec.write(task.flow(), out);
        }
        return out.bytes();
    }

    static int flag(@Nullable Object value, int bit) {
        return value == null ? 0 : bit;
    }

    /** Throws {@link IllegalArgumentException}, with the reason, for an envelope that this release didn't write. */
    public static TaskRecord decode(byte[] envelope, byte[] payload) {
        return decode(envelope, payload, 0);
    }

    /** The task inside one that an earlier release could not read, if this release can. Any other is returned as it is. */
    public static TaskRecord recover(TaskRecord task) {
        String envelope = task.unreadable() ? task.headers().get(HEADER) : null;
        try {
            return envelope == null
                    ? task
                    : decode(
                            Base64.getDecoder().decode(envelope), task.payload().bytes());
        } catch (IllegalArgumentException stillUnreadable) {
            return task;
        }
    }

    static TaskRecord decode(byte[] envelope, byte[] payload, int depth) {
        BinaryReader in = new BinaryReader(envelope);
        int version = in.varintAsInt();
        if (version < PLAIN_VERSION || version > FLOW_VERSION) {
            throw new IllegalArgumentException(
                    "its format is version " + version + ", and this node knows none past " + FLOW_VERSION);
        }
        long flags = in.varint(2 * LAST_ERROR - 1);
        String id = in.text();
        String name = in.text();
        String key = (flags & KEY) == 0 ? null : in.text();
        Map<String, String> headers = headers(in);
        Options options = (flags & ANY_OPTION) == 0
                ? Options.NONE
                : new Options(
                        (flags & DEDUPE_KEY) == 0 ? null : in.text(),
                        (flags & DUE_AT) == 0 ? null : Instant.ofEpochMilli(in.varintAsLong()),
                        (flags & EXPIRES_AT) == 0 ? null : Instant.ofEpochMilli(in.varintAsLong()),
                        (flags & TIMEOUT) == 0 ? null : Duration.ofMillis(in.varintAsLong()),
                        (flags & MAX_ATTEMPTS) == 0 ? null : in.varintAsInt());
        History history = new History(
                in.varintAsLong(),
                in.fixedLong(),
                in.varintAsLong(),
                in.varintAsInt(),
                (flags & LAST_ERROR) == 0 ? null : in.text());
        TaskFlow flow = version == PLAIN_VERSION ? TaskFlow.NONE : TaskFlowCodec.read(in, depth);
        if (in.remaining() > 0 || id.isEmpty() || name.isEmpty()) {
            throw new IllegalArgumentException("it is not a task's envelope");
        }
        return new TaskRecord(
                id, name, key, headers, new Payload(payload, (flags & BINARY) != 0), options, history, flow);
    }

    private static Map<String, String> headers(BinaryReader in) {
        int count = in.varintAsInt();
        if (count == 0) {
            return Map.of();
        }
        Map<String, String> headers = new LinkedHashMap<>();
        for (int i = 0; i < count; i++) {
            headers.put(in.text(), in.text());
        }
        return Collections.unmodifiableMap(headers);
    }
}
