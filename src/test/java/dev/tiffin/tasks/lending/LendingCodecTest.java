package dev.tiffin.tasks.lending;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tiffin.api.Priority;
import dev.tiffin.tasks.model.SampleTasks;
import dev.tiffin.tasks.scheduler.Worker;
import dev.tiffin.tasks.scheduler.WorkerAnswer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class LendingCodecTest {
    private static final LendingCodec.QueueMessages EVERY_KIND = new LendingCodec.QueueMessages(
            "q",
            List.of(
                    new LendingMessage.Offered(1, Worker.Kind.BRIDGE, "l", "n", Set.of("é")),
                    new LendingMessage.Demand(
                            List.of(new LendingMessage.WaitingName("a", Priority.LOW, 2, 300, List.of(4L)))),
                    new LendingMessage.Limit(1, 2),
                    new LendingMessage.Deliver(
                            1, -2, 3, 1, Duration.ofSeconds(1), Instant.ofEpochMilli(5), SampleTasks.task(7, "a", "k")),
                    new LendingMessage.Answered(1, 2, WorkerAnswer.Kind.DONE, new byte[] {'1'}, null, null),
                    new LendingMessage.Answered(1, 2, WorkerAnswer.Kind.RETRY, null, "e", Duration.ofMillis(9)),
                    new LendingMessage.Stop(1, 2, true),
                    new LendingMessage.Refused(1, 2),
                    new LendingMessage.Lost(1, 2, true, false),
                    new LendingMessage.Recall(1),
                    new LendingMessage.Disowned(1, 2),
                    new LendingMessage.Returned(1),
                    new LendingMessage.Busy(),
                    new LendingMessage.Detached(1),
                    new LendingMessage.Withdrawn(1)));

    /** Nodes of the next release must read these, since a fleet upgrades one node at a time. */
    private static final String VERSION_1 =
            "0171060102016c016e0102c3a9030101610202ac0201040401020001fffffffffffffffe0301e8070514010201370161016b000100000000000000010000000101000000000000000200010131000001010000000000000002010001016501090201000000000000000201090100000000000000020a01000000000000000201000c010d01000000000000000205010b0007010801";

    @Test
    void everyKindOfMessageKeepsItsBytes() {
        assertThat(HexFormat.of().formatHex(LendingCodec.encode(EVERY_KIND))).isEqualTo(VERSION_1);
        assertThat(LendingCodec.decode(HexFormat.of().parseHex(VERSION_1)))
                .usingRecursiveComparison()
                .isEqualTo(EVERY_KIND);
    }

    @Test
    void damagedBytesAreReadOrRefusedWithAReason() {
        SplittableRandom random = new SplittableRandom(1);
        byte[] whole = LendingCodec.encode(EVERY_KIND);
        List<Throwable> refusals = new ArrayList<>();
        for (int round = 0; round < 5000; round++) {
            byte[] damaged = Arrays.copyOf(whole, 1 + random.nextInt(whole.length));
            damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
            Optional.ofNullable(catchThrowable(() -> LendingCodec.decode(damaged)))
                    .ifPresent(refusals::add);
        }
        assertThat(refusals).isNotEmpty().hasOnlyElementsOfType(IllegalArgumentException.class);
    }
}
