package dev.tiffin.task.core;

import dev.tiffin.task.core.TaskRecord.History;
import dev.tiffin.task.core.TaskRecord.Payload;
import dev.tiffin.task.core.TaskRecord.Terms;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A task's envelope: everything but its payload, in one header. docs/formats.md gives the layout. */
public final class TaskCodec {
    private static final int VERSION = 1;

    private static final int BINARY = 1;
    private static final int KEY = 1 << 1;
    private static final int DEDUPE_KEY = 1 << 2;
    private static final int DUE_AT = 1 << 3;
    private static final int EXPIRES_AT = 1 << 4;
    private static final int TIMEOUT = 1 << 5;
    private static final int MAX_ATTEMPTS = 1 << 6;
    private static final int LAST_ERROR = 1 << 7;
    private static final int ANY_TERM = DEDUPE_KEY | DUE_AT | EXPIRES_AT | TIMEOUT | MAX_ATTEMPTS;

    private TaskCodec() {}

    public static byte[] envelope(TaskRecord task) {
        Terms terms = task.terms();
        History history = task.history();
        Packer out = new Packer();
        out.number(VERSION);
        out.number((task.payload().binary() ? BINARY : 0)
                | flag(task.key(), KEY)
                | flag(terms.dedupeKey(), DEDUPE_KEY)
                | flag(terms.dueAt(), DUE_AT)
                | flag(terms.expiresAt(), EXPIRES_AT)
                | flag(terms.timeout(), TIMEOUT)
                | flag(terms.maxAttempts(), MAX_ATTEMPTS)
                | flag(history.lastError(), LAST_ERROR));
        out.text(task.id());
        out.text(task.name());
        Optional.ofNullable(task.key()).ifPresent(out::text);
        out.number(task.headers().size());
        task.headers().forEach((name, value) -> {
            out.text(name);
            out.text(value);
        });
        Optional.ofNullable(terms.dedupeKey()).ifPresent(out::text);
        Optional.ofNullable(terms.dueAt()).ifPresent(time -> out.number(Math.max(0, time.toEpochMilli())));
        Optional.ofNullable(terms.expiresAt()).ifPresent(time -> out.number(Math.max(0, time.toEpochMilli())));
        Optional.ofNullable(terms.timeout()).ifPresent(timeout -> out.number(timeout.toMillis()));
        Optional.ofNullable(terms.maxAttempts()).ifPresent(out::number);
        out.number(history.submittedAt());
        out.word(history.token());
        out.number(history.turn());
        out.number(history.failures());
        Optional.ofNullable(history.lastError()).ifPresent(out::text);
        return out.bytes();
    }

    private static int flag(@Nullable Object value, int bit) {
        return value == null ? 0 : bit;
    }

    /** Throws {@link IllegalArgumentException}, with the reason, for an envelope that this release didn't write. */
    public static TaskRecord decode(byte[] envelope, byte[] payload) {
        Unpacker in = new Unpacker(envelope);
        int version = in.count();
        if (version != VERSION) {
            throw new IllegalArgumentException(
                    "its format is version " + version + ", and this node knows only " + VERSION);
        }
        long flags = in.number(2 * LAST_ERROR - 1);
        String id = in.text();
        String name = in.text();
        String key = (flags & KEY) == 0 ? null : in.text();
        Map<String, String> headers = headers(in);
        Terms terms = (flags & ANY_TERM) == 0
                ? Terms.NONE
                : new Terms(
                        (flags & DEDUPE_KEY) == 0 ? null : in.text(),
                        (flags & DUE_AT) == 0 ? null : Instant.ofEpochMilli(in.amount()),
                        (flags & EXPIRES_AT) == 0 ? null : Instant.ofEpochMilli(in.amount()),
                        (flags & TIMEOUT) == 0 ? null : Duration.ofMillis(in.amount()),
                        (flags & MAX_ATTEMPTS) == 0 ? null : in.count());
        History history = new History(
                in.amount(), in.word(), in.amount(), in.count(), (flags & LAST_ERROR) == 0 ? null : in.text());
        if (in.remaining() > 0 || id.isEmpty() || name.isEmpty()) {
            throw new IllegalArgumentException("it is not a task's envelope");
        }
        return new TaskRecord(id, name, key, headers, new Payload(payload, (flags & BINARY) != 0), terms, history);
    }

    private static Map<String, String> headers(Unpacker in) {
        int count = in.count();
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
