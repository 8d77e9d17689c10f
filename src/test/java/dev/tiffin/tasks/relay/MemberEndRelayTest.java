package dev.tiffin.tasks.relay;

import static dev.tiffin.tasks.relay.MemberEndRelay.LINGER_MS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.tasks.batches.EndedMember;
import dev.tiffin.tasks.batches.MemberEnd;
import dev.tiffin.tasks.batches.MemberOutcome;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class MemberEndRelayTest {
    private static final byte[] END = new MemberEnd("", EndedMember.of("m", MemberOutcome.DONE), 0).encode();

    private record Call(String batch, int ends, Promise<Void> result) {}

    private final List<Call> calls = new ArrayList<>();
    private final MemberEndRelay relay = new MemberEndRelay(
            new TopicPartition("t", 0),
            (batch, ends) -> {
                calls.add(new Call(batch, ends.size(), Promise.promise()));
                return calls.get(calls.size() - 1).result().future();
            },
            () -> {});
    private long offset;
    private long now;

    private void read(String batch, byte[] value) {
        relay.add(List.of(new ConsumerRecord<>("t", 0, offset++, batch.getBytes(UTF_8), value)), now);
    }

    private void turnAfter(long millis) {
        relay.collect(now, false);
        now += millis;
        relay.send(now, now);
    }

    private long committed() {
        relay.collect(now, false);
        return relay.commit().orElseThrow().offset();
    }

    @Test
    void aBatchThatFailsHoldsBackTheCommitButNoOtherBatch() {
        List.of("good", "bad", "good").forEach(batch -> read(batch, END));
        turnAfter(LINGER_MS - 1);
        assertThat(calls).isEmpty();
        turnAfter(1);
        assertThat(committed()).isZero();

        calls.get(0).result().complete();
        List.of("bad", "good").forEach(batch -> read(batch, END));
        calls.get(1).result().fail("throttled");
        turnAfter(LINGER_MS);
        calls.get(2).result().complete();
        assertThat(committed()).isEqualTo(1);

        calls.get(3).result().complete();
        assertThat(committed()).isEqualTo(5);
        assertThat(calls).map(call -> call.batch() + call.ends()).containsExactly("good2", "bad1", "good1", "bad2");
    }

    @Test
    void itStopsReadingWhileItHoldsTooMany() {
        while (relay.wantsRecords(now)) {
            read("b", END);
        }
        turnAfter(LINGER_MS);
        assertThat(relay.wantsRecords(now)).isFalse();

        calls.get(0).result().complete();

        assertThat(committed()).isEqualTo(MemberEndRelay.MAX_HELD);
        assertThat(relay.wantsRecords(now)).isTrue();
    }

    @Test
    void itSkipsARecordThatIsNoEndAndWaitsAtOneOfALaterRelease() {
        read("b", new byte[] {1});
        read("", END);
        read("b", new byte[] {2});

        assertThat(committed()).isEqualTo(2);
        assertThat(relay.wantsRecords(now)).isFalse();
    }
}
