package dev.tiffin.tasks.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.checkpoint.OffsetCommit;
import dev.tiffin.tasks.delay.SetAsidePartition;
import dev.tiffin.tasks.model.FetchedTask;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskCodec;
import dev.tiffin.tasks.model.TaskFlow;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.model.TaskRecord.History;
import dev.tiffin.tasks.model.TaskRecord.Options;
import dev.tiffin.tasks.model.TaskRecord.Payload;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/** Tasks as Kafka records, and back. */
public final class KafkaTaskRecords {
    private static final String ENVELOPE = TaskCodec.HEADER;
    private static final String QUEUE = "tiffin.queue";
    private static final String DESTINATION = "tiffin.destination";
    /** With its envelope and an error, an unreadable record must still fit in a dead letter's. */
    private static final int MAX_FOREIGN_BYTES = 900 << 10;

    private static final int MAX_FOREIGN_ENVELOPE = 48 << 10;

    private KafkaTaskRecords() {}

    /** A record that could not be read goes back as it came, since a later release may read it. */
    static ProducerRecord<byte[], byte[]> inQueue(String topic, TaskRecord task) {
        String original = task.unreadable() ? task.headers().get(ENVELOPE) : null;
        byte[] envelope = original == null
                ? TaskCodec.envelope(task)
                : Base64.getDecoder().decode(original);
        return new ProducerRecord<>(
                topic, null, key(task), task.payload().bytes(), List.of(new RecordHeader(ENVELOPE, envelope)));
    }

    /** For a topic that all queues share. */
    static ProducerRecord<byte[], byte[]> inSharedTopic(
            String topic, @Nullable Integer partition, long now, QueueSpec queue, TaskRecord task) {
        List<Header> headers = List.of(
                new RecordHeader(ENVELOPE, TaskCodec.envelope(task)),
                new RecordHeader(QUEUE, queue.id().getBytes(UTF_8)));
        return new ProducerRecord<>(
                topic, partition, now, key(task), task.payload().bytes(), headers);
    }

    /** The same record, for the back of a shared topic. */
    public static ProducerRecord<byte[], byte[]> copy(
            String topic, int partition, long now, ConsumerRecord<byte[], byte[]> record) {
        List<Header> headers = List.of(record.headers().toArray());
        return new ProducerRecord<>(topic, partition, now, record.key(), record.value(), headers);
    }

    /** The same record, for the topic of overdue tasks. */
    public static ProducerRecord<byte[], byte[]> overdue(
            String topic, SetAsidePartition place, long now, ConsumerRecord<byte[], byte[]> record) {
        ProducerRecord<byte[], byte[]> copy = copy(topic, place.partition(), now, record);
        byte[] destination =
                ByteBuffer.allocate(Integer.BYTES).putInt(place.destination()).array();
        copy.headers().add(DESTINATION, destination);
        return copy;
    }

    /** Of an overdue task. Those that name none share one for each queue. */
    public static int destination(ConsumerRecord<byte[], byte[]> record) {
        byte[] number = header(record, DESTINATION);
        return number == null || number.length != Integer.BYTES
                ? TaskPartitioner.destination(queueId(record))
                : ByteBuffer.wrap(number).getInt();
    }

    /** A group's commit, in the engine's terms. */
    public static @Nullable OffsetCommit commit(@Nullable OffsetAndMetadata stored) {
        return stored == null ? null : new OffsetCommit(stored.offset(), stored.metadata());
    }

    /** The token spreads unkeyed tasks evenly. With no key the producer would put a whole burst in one partition. */
    private static byte[] key(TaskRecord task) {
        return task.key() != null
                ? task.key().getBytes(UTF_8)
                : ByteBuffer.allocate(Long.BYTES)
                        .putLong(task.history().token())
                        .array();
    }

    /** The id of the queue that a record in a shared topic belongs to, or "" if it names none. */
    public static String queueId(ConsumerRecord<byte[], byte[]> record) {
        byte[] id = header(record, QUEUE);
        return id == null ? "" : new String(id, UTF_8);
    }

    static List<FetchedTask> fetched(List<ConsumerRecord<byte[], byte[]>> records) {
        List<FetchedTask> tasks = new ArrayList<>(records.size());
        records.forEach(record -> tasks.add(new FetchedTask(record.offset(), task(record))));
        return tasks;
    }

    public static TaskRecord task(ConsumerRecord<byte[], byte[]> record) {
        byte[] envelope = header(record, ENVELOPE);
        byte[] payload = requireNonNullElse(record.value(), new byte[0]);
        try {
            return envelope == null
                    ? unreadable(record, null, payload, "it has no '" + ENVELOPE + "' header")
                    : TaskCodec.decode(envelope, payload);
        } catch (IllegalArgumentException e) {
            return unreadable(record, envelope, payload, Problems.describe(e));
        }
    }

    private static TaskRecord unreadable(
            ConsumerRecord<byte[], byte[]> record, byte @Nullable [] envelope, byte[] payload, String why) {
        boolean whole =
                payload.length <= MAX_FOREIGN_BYTES && (envelope == null || envelope.length <= MAX_FOREIGN_ENVELOPE);
        return new TaskRecord(
                record.topic() + "-" + record.partition() + "-" + record.offset(),
                TaskRecord.UNREADABLE,
                null,
                envelope != null && whole ? Map.of(ENVELOPE, Base64.getEncoder().encodeToString(envelope)) : Map.of(),
                new Payload(Arrays.copyOf(payload, Math.min(payload.length, MAX_FOREIGN_BYTES)), true),
                Options.NONE,
                new History(
                        Math.max(0, record.timestamp()),
                        record.offset(),
                        0,
                        0,
                        "the record is not a task: " + why + (whole ? "" : "; it was too large to keep whole")),
                TaskFlow.NONE);
    }

    private static byte @Nullable [] header(ConsumerRecord<byte[], byte[]> record, String name) {
        Header header = record.headers().lastHeader(name);
        return header == null ? null : header.value();
    }
}
