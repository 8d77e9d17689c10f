package dev.tiffin.tasks.relay;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tiffin.tasks.checkpoint.OffsetCommit;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Passes one partition's records on, each with a result of its own, and never waits. It belongs to the relay's thread. */
interface PartitionRelay {
    /** Stands for the time by which every record leaves. */
    long ALL = Long.MAX_VALUE - 1;

    @FunctionalInterface
    interface Factory {
        /** {@code wake} is called, on any thread, when a batch has all its results. */
        PartitionRelay open(TopicPartition partition, @Nullable OffsetCommit last, Runnable wake);
    }

    boolean wantsRecords(long now);

    /** Where the consumer must move to before it reads on, if anywhere. */
    default OptionalLong seek(long now) {
        return OptionalLong.empty();
    }

    /** Whether the consumer is past this offset, as it isn't of any record that it gives unless the topic was lost. */
    boolean hasRead(long offset);

    /** Takes what one poll gave, which is at least one record. */
    void add(List<ConsumerRecord<byte[], byte[]>> records, long now);

    /** A poll that ended now gave it nothing. {@code atEnd} tells whether the partition was read to its end. */
    default void polledNothing(BooleanSupplier atEnd, long now) {}

    /** Sends those that leave by this time. Returns when it next has something to do, unless it is woken. */
    @CanIgnoreReturnValue
    long send(long dueBy, long now);

    /** Takes in the results that have come. A partition that is {@code leaving} keeps nothing that is in the way. */
    void collect(long now, boolean leaving);

    /** Of the records that have no result yet. */
    int sentWeight();

    /** Whether records that wait must be sent before a commit can describe what has been passed on. */
    default boolean hasGaps() {
        return false;
    }

    /** Empty until there is something to say. */
    Optional<OffsetCommit> commit();
}
