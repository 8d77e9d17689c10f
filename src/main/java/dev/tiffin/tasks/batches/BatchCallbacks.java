package dev.tiffin.tasks.batches;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.Task;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.model.BinaryReader;
import dev.tiffin.tasks.model.BinaryWriter;
import dev.tiffin.tasks.model.TaskCodec;
import dev.tiffin.tasks.model.TaskFlow.NextTask;
import dev.tiffin.tasks.model.TaskFlowJson;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.submit.TaskParser;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;

/** Reads and checks a batch's callback, and turns it into stored bytes and back. Safe on any thread. */
public final class BatchCallbacks {
    /** What fits in one item of the store. */
    private static final int MAX_BYTES = 380_000;

    private final TaskParser parser;

    public BatchCallbacks(RequestLimits limits) {
        // On a clock that stands still, a request gives the same task whenever it is repeated, even after its run_at.
        parser = new TaskParser(limits, Clock.fixed(Instant.EPOCH, ZoneOffset.UTC));
    }

    public NextTask parse(String batch, RequestField then) {
        return checked(parser.parseNext(then, idSeed(batch)), then);
    }

    /** A refusal points below {@code place}. */
    NextTask accept(String batch, Task<?> then, RequestField place) {
        return checked(parser.acceptNext(then, idSeed(batch), place), place);
    }

    private static String idSeed(String batch) {
        return "batch " + batch;
    }

    private static NextTask checked(NextTask then, RequestField place) {
        boolean deduplicated = then.task().options().dedupeKey() != null;
        if (deduplicated || then.task().flow().debounce() != null) {
            throw place.get(deduplicated ? "dedupe_key" : "debounce")
                    .refuse("can't be given in a callback, which runs once for each batch");
        }
        return then;
    }

    /** Equal for two requests that ask for the same batch. Clients add a trace unasked, so that doesn't count. */
    static String digest(NextTask then, Duration timeout) {
        ObjectNode json = (ObjectNode) Json.parse(Json.bytes(TaskFlowJson.of(then)));
        json.withObjectProperty("headers").remove(List.of("traceparent", "tracestate"));
        return HexFormat.of().formatHex(EndedMember.sha256(Json.sorted(json) + timeout.toMillis()), 0, 16);
    }

    public static byte[] encode(NextTask then) {
        BinaryWriter out = new BinaryWriter();
        out.text(then.queue());
        out.varint(then.delay() == null ? 0 : then.delay().toMillis() + 1);
        out.block(TaskCodec.envelope(then.task()));
        out.block(then.task().payload().bytes());
        byte[] bytes = out.bytes();
        if (bytes.length > MAX_BYTES) {
            throw Problems.field(413, "/then", "takes " + bytes.length + " bytes; the limit is " + MAX_BYTES);
        }
        return bytes;
    }

    /** The stored callback, with this de-duplication key. */
    public static NextTask decode(byte[] stored, String dedupeKey) {
        BinaryReader in = new BinaryReader(stored);
        String queue = in.text();
        long delay = in.varintAsLong();
        TaskRecord task = TaskCodec.decode(in.block(), in.block());
        TaskRecord.Options given = task.options();
        TaskRecord.Options options = new TaskRecord.Options(
                dedupeKey, given.dueAt(), given.expiresAt(), given.timeout(), given.maxAttempts());
        return new NextTask(
                queue,
                delay == 0 ? null : Duration.ofMillis(delay - 1),
                new TaskRecord(
                        task.id(),
                        task.name(),
                        task.key(),
                        task.headers(),
                        task.payload(),
                        options,
                        task.history(),
                        task.flow()));
    }
}
