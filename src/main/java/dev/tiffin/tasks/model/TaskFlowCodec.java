package dev.tiffin.tasks.model;

import dev.tiffin.api.Debounce;
import dev.tiffin.api.DedupeUntil;
import dev.tiffin.api.Priority;
import dev.tiffin.tasks.model.TaskFlow.NextTask;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What version 2 of the envelope adds at the end of version 1. docs/formats.md gives the layout. */
final class TaskFlowCodec {
    /** Far more than a submit may nest. It bounds the recursion on a foreign record. */
    private static final int MAX_DEPTH = 100;

    /** A priority is stored as its place in this list, in the two lowest bits. */
    private static final List<Priority> PRIORITIES = List.of(Priority.NORMAL, Priority.HIGH, Priority.LOW);

    private static final int GROUP = 1 << 2;
    private static final int BATCH = 1 << 3;
    private static final int TRACK = 1 << 4;
    private static final int DEDUPE_UNTIL = 1 << 5;
    private static final int DEBOUNCE = 1 << 6;
    private static final int THEN = 1 << 7;
    private static final int ON_DEAD = 1 << 8;
    private static final int PARENT = 1 << 9;
    private static final int RELEASES_SEEN = 1 << 10;

    /** An event is stored as its place in this list, and a time as its milliseconds past the list's end. */
    private static final List<DedupeUntil> EVENTS = List.of(DedupeUntil.Event.STARTED, DedupeUntil.Event.ENDED);

    private TaskFlowCodec() {}

    static void write(TaskFlow flow, BinaryWriter out) {
        out.varint(PRIORITIES.indexOf(flow.priority())
                | TaskCodec.flag(flow.group(), GROUP)
                | TaskCodec.flag(flow.batch(), BATCH)
                | (flow.track() ? TRACK : 0)
                | TaskCodec.flag(flow.dedupeUntil(), DEDUPE_UNTIL)
                | TaskCodec.flag(flow.debounce(), DEBOUNCE)
                | TaskCodec.flag(flow.then(), THEN)
                | TaskCodec.flag(flow.onDead(), ON_DEAD)
                | TaskCodec.flag(flow.parent(), PARENT)
                | (flow.releasesSeen() == 0 ? 0 : RELEASES_SEEN));
        Optional.ofNullable(flow.group()).ifPresent(out::text);
        Optional.ofNullable(flow.batch()).ifPresent(out::text);
        Optional.ofNullable(flow.dedupeUntil())
                .ifPresent(until -> out.varint(
                        until instanceof DedupeUntil.Elapsed elapsed
                                ? EVENTS.size() + elapsed.time().toMillis()
                                : EVENTS.indexOf(until)));
        Optional.ofNullable(flow.debounce()).ifPresent(debounce -> {
            out.text(debounce.key());
            out.varint(debounce.quiet().toMillis());
            write(debounce.maxWait(), out);
        });
        Optional.ofNullable(flow.then()).ifPresent(next -> write(next, out));
        Optional.ofNullable(flow.onDead()).ifPresent(next -> write(next, out));
        Optional.ofNullable(flow.parent()).ifPresent(out::block);
        if (flow.releasesSeen() != 0) {
            out.fixedLong(flow.releasesSeen());
        }
    }

    private static void write(NextTask next, BinaryWriter out) {
        out.text(next.queue());
        write(next.delay(), out);
        out.block(TaskCodec.envelope(next.task()));
        out.block(next.task().payload().bytes());
    }

    private static void write(@Nullable Duration time, BinaryWriter out) {
        out.varint(time == null ? 0 : time.toMillis() + 1);
    }

    /** {@code depth} is how many tasks enclose this one. */
    static TaskFlow read(BinaryReader in, int depth) {
        int flags = (int) in.varint(2 * RELEASES_SEEN - 1);
        if ((flags & 3) >= PRIORITIES.size() || depth > MAX_DEPTH) {
            throw new IllegalArgumentException("it is not a task's envelope");
        }
        String group = (flags & GROUP) == 0 ? null : in.text();
        String batch = (flags & BATCH) == 0 ? null : in.text();
        return new TaskFlow(
                PRIORITIES.get(flags & 3),
                group,
                (flags & DEDUPE_UNTIL) == 0 ? null : dedupeUntil(in.varintAsLong()),
                (flags & DEBOUNCE) == 0
                        ? null
                        : new Debounce(in.text(), Duration.ofMillis(in.varintAsLong()), optionalTime(in)),
                (flags & THEN) == 0 ? null : nextTask(in, depth),
                (flags & ON_DEAD) == 0 ? null : nextTask(in, depth),
                batch,
                (flags & PARENT) == 0 ? null : in.block(),
                (flags & TRACK) != 0,
                (flags & RELEASES_SEEN) == 0 ? 0 : in.fixedLong());
    }

    private static DedupeUntil dedupeUntil(long code) {
        return code < EVENTS.size()
                ? EVENTS.get((int) code)
                : new DedupeUntil.Elapsed(Duration.ofMillis(code - EVENTS.size()));
    }

    private static NextTask nextTask(BinaryReader in, int depth) {
        return new NextTask(in.text(), optionalTime(in), TaskCodec.decode(in.block(), in.block(), depth + 1));
    }

    private static @Nullable Duration optionalTime(BinaryReader in) {
        long code = in.varintAsLong();
        return code == 0 ? null : Duration.ofMillis(code - 1);
    }
}
