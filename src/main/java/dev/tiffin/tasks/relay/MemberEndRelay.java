package dev.tiffin.tasks.relay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.telemetry.HealthProbe;
import dev.tiffin.tasks.batches.MemberEnd;
import dev.tiffin.tasks.checkpoint.OffsetCommit;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.BiFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gathers one partition's member ends by batch, and has each batch's counted together. It commits up to the first end
 * that is not yet counted, and the next owner repeats the rest. It belongs to the relay's thread.
 */
final class MemberEndRelay implements PartitionRelay {
    /** How long a batch's ends gather. It is also the pause after a failure. */
    static final long LINGER_MS = 300;

    static final int MAX_HELD = 50_000;
    private static final int MAX_COUNTING = 16;
    private static final Logger LOG = LoggerFactory.getLogger(MemberEndRelay.class);

    /** Some ends of one batch. */
    private record Gathered(long firstOffset, long dueAt, List<MemberEnd> ends) {}

    private record Count(Gathered gathered, Future<?> result) {}

    private final TopicPartition partition;
    private final BiFunction<String, List<MemberEnd>, Future<?>> counter;
    private final Runnable wake;
    private final HealthProbe probe;
    /** By batch, the first that is due first. */
    private final Map<String, Gathered> waiting = new LinkedHashMap<>();

    private final Map<String, Count> counting = new HashMap<>();
    private final NavigableSet<Long> firstOffsets = new TreeSet<>();
    private int held;
    private long next = -1;
    private boolean atNewerRecord;

    MemberEndRelay(TopicPartition partition, BiFunction<String, List<MemberEnd>, Future<?>> counter, Runnable wake) {
        this.partition = partition;
        this.counter = counter;
        this.wake = wake;
        this.probe = new HealthProbe("Counting the batches of " + partition);
    }

    @Override
    public boolean wantsRecords(long now) {
        return held < MAX_HELD && !atNewerRecord;
    }

    @Override
    public boolean hasRead(long offset) {
        return offset < next;
    }

    @Override
    public void add(List<ConsumerRecord<byte[], byte[]>> records, long now) {
        for (ConsumerRecord<byte[], byte[]> record : records) {
            String batch = new String(requireNonNullElse(record.key(), new byte[0]), UTF_8);
            try {
                if (batch.isEmpty() || record.value() == null) {
                    throw new IllegalArgumentException("it lacks a key or a value");
                }
                gather(MemberEnd.decode(batch, record.value()), record.offset(), now);
            } catch (IllegalArgumentException e) {
                LOG.warn("Skipped offset {} of {}: {}", record.offset(), partition, Problems.describe(e));
            } catch (TiffinException newer) {
                LOG.warn("{} waits for a newer node: {}", partition, Problems.describe(newer));
                atNewerRecord = true;
                return;
            }
            next = record.offset() + 1;
        }
    }

    private void gather(MemberEnd end, long offset, long now) {
        Gathered gathered = waiting.computeIfAbsent(end.batch(), batch -> {
            firstOffsets.add(offset);
            return new Gathered(offset, now + LINGER_MS, new ArrayList<>());
        });
        gathered.ends().add(end);
        held++;
    }

    @Override
    public long send(long dueBy, long now) {
        Iterator<Map.Entry<String, Gathered>> each = waiting.entrySet().iterator();
        while (each.hasNext() && counting.size() < MAX_COUNTING) {
            Map.Entry<String, Gathered> entry = each.next();
            String batch = entry.getKey();
            Gathered gathered = entry.getValue();
            if (gathered.dueAt() > dueBy) {
                return gathered.dueAt();
            }
            if (!counting.containsKey(batch)) {
                each.remove();
                Future<?> result = Futures.attempt(
                        () -> counter.apply(batch, gathered.ends()).mapEmpty());
                counting.put(batch, new Count(gathered, result));
                result.onComplete(ended -> wake.run());
            }
        }
        return Long.MAX_VALUE;
    }

    @Override
    public void collect(long now, boolean leaving) {
        counting.entrySet().removeIf(entry -> {
            Count count = entry.getValue();
            if (!count.result().isComplete()) {
                return false;
            }
            if (count.result().succeeded()) {
                probe.succeeded();
                firstOffsets.remove(count.gathered().firstOffset());
                held -= count.gathered().ends().size();
            } else {
                probe.failed(Problems.describe(count.result().cause()));
                putBack(entry.getKey(), count.gathered(), now);
            }
            return true;
        });
    }

    private void putBack(String batch, Gathered failed, long now) {
        List<MemberEnd> ends = new ArrayList<>(failed.ends());
        Gathered later = waiting.remove(batch);
        if (later != null) {
            firstOffsets.remove(later.firstOffset());
            ends.addAll(later.ends());
        }
        waiting.put(batch, new Gathered(failed.firstOffset(), now + LINGER_MS, ends));
    }

    /** A hand-over need not wait for a count, since counting an end twice changes nothing. */
    @Override
    public int sentWeight() {
        return 0;
    }

    @Override
    public Optional<OffsetCommit> commit() {
        return next < 0
                ? Optional.empty()
                : Optional.of(new OffsetCommit(firstOffsets.isEmpty() ? next : firstOffsets.first(), ""));
    }
}
