package dev.tiffin.tasks.lending;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tiffin.api.Priority;
import dev.tiffin.tasks.lending.LendingMessage.Answered;
import dev.tiffin.tasks.lending.LendingMessage.Busy;
import dev.tiffin.tasks.lending.LendingMessage.Deliver;
import dev.tiffin.tasks.lending.LendingMessage.Demand;
import dev.tiffin.tasks.lending.LendingMessage.Detached;
import dev.tiffin.tasks.lending.LendingMessage.Disowned;
import dev.tiffin.tasks.lending.LendingMessage.Limit;
import dev.tiffin.tasks.lending.LendingMessage.Lost;
import dev.tiffin.tasks.lending.LendingMessage.Offered;
import dev.tiffin.tasks.lending.LendingMessage.Recall;
import dev.tiffin.tasks.lending.LendingMessage.Refused;
import dev.tiffin.tasks.lending.LendingMessage.Returned;
import dev.tiffin.tasks.lending.LendingMessage.Stop;
import dev.tiffin.tasks.lending.LendingMessage.WaitingName;
import dev.tiffin.tasks.lending.LendingMessage.Withdrawn;
import dev.tiffin.tasks.model.BinaryReader;
import dev.tiffin.tasks.model.BinaryWriter;
import dev.tiffin.tasks.model.TaskCodec;
import dev.tiffin.tasks.scheduler.Worker;
import dev.tiffin.tasks.scheduler.WorkerAnswer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A queue's {@link LendingMessage}s as bytes. docs/formats.md gives the layout. */
public final class LendingCodec {
    /** Each is written as its place in its list. */
    private static final List<Type> TYPES = List.of(Type.values());

    private static final List<Worker.Kind> WORKER_KINDS =
            List.of(Worker.Kind.ASYNC, Worker.Kind.BLOCKING, Worker.Kind.BRIDGE, Worker.Kind.WEBHOOK);
    private static final List<WorkerAnswer.Kind> ANSWER_KINDS = List.of(
            WorkerAnswer.Kind.DONE,
            WorkerAnswer.Kind.RETRY,
            WorkerAnswer.Kind.FAIL,
            WorkerAnswer.Kind.RELEASE,
            WorkerAnswer.Kind.EXTEND,
            WorkerAnswer.Kind.STARTED);

    private enum Type {
        DELIVER,
        ANSWERED,
        STOP,
        DEMAND,
        LIMIT,
        RETURNED,
        OFFERED,
        DETACHED,
        WITHDRAWN,
        REFUSED,
        LOST,
        BUSY,
        RECALL,
        DISOWNED
    }

    public record QueueMessages(String queue, List<LendingMessage> messages) {}

    private static final List<Priority> PRIORITIES = List.of(Priority.HIGH, Priority.NORMAL, Priority.LOW);

    private LendingCodec() {}

    public static byte[] encode(QueueMessages batch) {
        BinaryWriter out = new BinaryWriter();
        out.text(batch.queue());
        batch.messages().forEach(message -> write(message, out));
        return out.bytes();
    }

    /** Throws {@link IllegalArgumentException} for bytes that {@link #encode} didn't write. */
    public static QueueMessages decode(byte[] bytes) {
        BinaryReader in = new BinaryReader(bytes);
        String queue = in.text();
        List<LendingMessage> messages = new ArrayList<>();
        while (in.remaining() > 0) {
            messages.add(read(in));
        }
        return new QueueMessages(queue, messages);
    }

    private static void write(LendingMessage message, BinaryWriter out) {
        if (message instanceof Deliver deliver) {
            begin(Type.DELIVER, deliver.worker(), out).fixedLong(deliver.serial());
            out.varint(deliver.number());
            out.varint(deliver.crashes());
            out.varint(deliver.timeout().toMillis());
            out.varint(deliver.deadline().toEpochMilli());
            out.block(TaskCodec.envelope(deliver.task()));
            out.block(deliver.task().payload().bytes());
        } else if (message instanceof Answered answer) {
            begin(Type.ANSWERED, answer.worker(), out).fixedLong(answer.serial());
            out.varint(ANSWER_KINDS.indexOf(answer.kind()));
            writeOptional(answer.result(), out, out::block);
            writeOptional(answer.error(), out, out::text);
            writeOptional(answer.delay(), out, delay -> out.varint(Math.max(0, delay.toMillis())));
        } else if (message instanceof Stop stop) {
            begin(Type.STOP, stop.worker(), out).fixedLong(stop.serial());
            writeFlag(stop.timedOut(), out);
        } else if (message instanceof Demand demand) {
            begin(Type.DEMAND, demand.names().size(), out);
            for (WaitingName waiting : demand.names()) {
                out.text(waiting.name());
                out.varint(PRIORITIES.indexOf(waiting.priority()));
                out.varint(waiting.tasks());
                out.varint(waiting.waitedMillis());
                out.varint(waiting.except().size());
                waiting.except().forEach(out::varint);
            }
        } else if (message instanceof Limit limit) {
            begin(Type.LIMIT, limit.worker(), out).varint(limit.credits());
        } else if (message instanceof Returned returned) {
            begin(Type.RETURNED, returned.worker(), out);
        } else if (message instanceof Offered offered) {
            begin(Type.OFFERED, offered.worker(), out).varint(WORKER_KINDS.indexOf(offered.kind()));
            out.text(offered.label());
            out.text(offered.name());
            out.varint(offered.names().size());
            offered.names().forEach(out::text);
        } else if (message instanceof Detached detached) {
            begin(Type.DETACHED, detached.worker(), out);
        } else if (message instanceof Withdrawn withdrawn) {
            begin(Type.WITHDRAWN, withdrawn.worker(), out);
        } else if (message instanceof Refused refused) {
            begin(Type.REFUSED, refused.worker(), out).fixedLong(refused.serial());
        } else if (message instanceof Lost lost) {
            begin(Type.LOST, lost.worker(), out).fixedLong(lost.serial());
            writeFlag(lost.crash(), out);
            writeFlag(lost.alone(), out);
        } else if (message instanceof Recall recall) {
            begin(Type.RECALL, recall.worker(), out);
        } else if (message instanceof Disowned disowned) {
            begin(Type.DISOWNED, disowned.worker(), out).fixedLong(disowned.serial());
        } else {
            begin(Type.BUSY, 0, out);
        }
    }

    private static LendingMessage read(BinaryReader in) {
        Type type = oneOf(TYPES, in);
        long number = in.varintAsLong();
        return switch (type) {
            case DELIVER ->
                new Deliver(
                        number,
                        in.fixedLong(),
                        in.varintAsInt(),
                        in.varintAsInt(),
                        Duration.ofMillis(in.varintAsLong()),
                        Instant.ofEpochMilli(in.varintAsLong()),
                        TaskCodec.decode(in.block(), in.block()));
            case ANSWERED ->
                new Answered(
                        number,
                        in.fixedLong(),
                        oneOf(ANSWER_KINDS, in),
                        readFlag(in) ? in.block() : null,
                        readFlag(in) ? in.text() : null,
                        readFlag(in) ? Duration.ofMillis(in.varintAsLong()) : null);
            case STOP -> new Stop(number, in.fixedLong(), readFlag(in));
            case DEMAND ->
                new Demand(readList(
                        number,
                        () -> new WaitingName(
                                in.text(),
                                PRIORITIES.get((int) in.varint(PRIORITIES.size() - 1)),
                                in.varintAsInt(),
                                in.varintAsLong(),
                                readList(in.varintAsInt(), in::varintAsLong))));
            case LIMIT -> new Limit(number, in.varintAsInt());
            case RETURNED -> new Returned(number);
            case OFFERED ->
                new Offered(
                        number,
                        oneOf(WORKER_KINDS, in),
                        in.text(),
                        in.text(),
                        Set.copyOf(readList(in.varintAsInt(), in::text)));
            case DETACHED -> new Detached(number);
            case WITHDRAWN -> new Withdrawn(number);
            case REFUSED -> new Refused(number, in.fixedLong());
            case LOST -> new Lost(number, in.fixedLong(), readFlag(in), readFlag(in));
            case BUSY -> new Busy();
            case RECALL -> new Recall(number);
            case DISOWNED -> new Disowned(number, in.fixedLong());
        };
    }

    /** Every message starts with its type and a number. */
    @CanIgnoreReturnValue
    private static BinaryWriter begin(Type type, long number, BinaryWriter out) {
        out.varint(TYPES.indexOf(type));
        out.varint(number);
        return out;
    }

    private static void writeFlag(boolean flag, BinaryWriter out) {
        out.varint(flag ? 1 : 0);
    }

    private static <T> void writeOptional(@Nullable T value, BinaryWriter out, Consumer<T> write) {
        writeFlag(value != null, out);
        if (value != null) {
            write.accept(value);
        }
    }

    private static boolean readFlag(BinaryReader in) {
        return in.varint(1) == 1;
    }

    private static <T> T oneOf(List<T> values, BinaryReader in) {
        return values.get((int) in.varint(values.size() - 1));
    }

    private static <T> List<T> readList(long count, Supplier<T> read) {
        return Stream.generate(read).limit(count).toList();
    }
}
