package dev.tiffin.task.kafka;

import dev.tiffin.task.log.Claim;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Where a member is in a partition that it owns. It belongs to the member's thread. */
final class Cursor {
    final Claim claim;
    /** The offset after the last record that was handed over. */
    long next;
    /** The consumer whose position is {@code next}. */
    private @Nullable KafkaConsumer<byte[], byte[]> placed;

    private boolean started;

    Cursor(Claim claim) {
        this.claim = claim;
    }

    /** Moves the consumer to what is needed next. Returns whether it should fetch. */
    @SuppressWarnings("ReferenceEquality")
    boolean place(KafkaConsumer<byte[], byte[]> consumer, TopicPartition partition) {
        boolean hungry = claim.hungry();
        started |= hungry;
        if (started && (placed != consumer || claim.wanted() > next)) {
            next = Math.max(next, claim.wanted());
            placed = consumer;
            consumer.seek(partition, next);
        }
        return hungry;
    }

    boolean started() {
        return started;
    }
}
