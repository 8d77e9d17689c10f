package dev.tiffin.tasks.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tiffin.api.Debounce;
import dev.tiffin.api.DedupeUntil;
import dev.tiffin.api.Priority;
import dev.tiffin.tasks.model.TaskFlow.NextTask;
import dev.tiffin.tasks.model.TaskRecord.History;
import dev.tiffin.tasks.model.TaskRecord.Options;
import dev.tiffin.tasks.model.TaskRecord.Payload;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class TaskCodecTest {
    private static final byte[] PAYLOAD = {0, 1};
    private static final TaskRecord FULL = new TaskRecord(
            "id-é",
            "charge",
            "order-7",
            Map.of("trace", "1"),
            new Payload(PAYLOAD, true),
            new Options(
                    "once",
                    Instant.ofEpochSecond(1_800_000_000),
                    Instant.ofEpochSecond(1_900_000_000),
                    Duration.ofSeconds(30),
                    5),
            new History(1_700_000_000_000L, -2, 3, 4, "declined"),
            TaskFlow.NONE);

    private static final TaskRecord NEXT = new TaskRecord(
            "n",
            "ship",
            null,
            Map.of(),
            new Payload(new byte[] {'1'}, false),
            Options.NONE,
            new History(0, 0, 0, 0, null),
            TaskFlow.NONE);
    private static final TaskRecord WITH_FLOW = FULL.withFlow(new TaskFlow(
            Priority.LOW,
            "g",
            DedupeUntil.after(Duration.ofMillis(5)),
            new Debounce("k", Duration.ofMillis(7), Duration.ofMillis(8)),
            new NextTask("a", Duration.ofMillis(3), NEXT),
            new NextTask(
                    "b",
                    null,
                    NEXT.withFlow(
                            new TaskFlow(Priority.HIGH, null, DedupeUntil.ENDED, null, null, null, null, null, false))),
            "m",
            new byte[] {'{', '}'},
            true));

    /** The bytes are worked out from docs/formats.md. */
    @Test
    void versionTwoStaysReadable() {
        String next = "00" + "016e" + "0473686970" + "00" + "00" + "0000000000000000" + "0000";
        String stored =
                "02" + HexFormat.of().formatHex(TaskCodec.envelope(FULL)).substring(2)
                        + "fe07" // flags
                        + "0167" + "016d" + "07" // group, batch, dedupe_until
                        + "016b" + "07" + "09" // debounce
                        + "0161" + "04" + "15" + "01" + next + "0131" // then
                        + "0162" + "00" + "17" + "02" + next + "21" + "01" + "0131" // on_dead
                        + "027b7d"; // parent
        assertThat(HexFormat.of().formatHex(TaskCodec.envelope(WITH_FLOW))).isEqualTo(stored);
        assertThat(TaskCodec.decode(HexFormat.of().parseHex(stored), PAYLOAD))
                .usingRecursiveComparison()
                .isEqualTo(WITH_FLOW);
    }

    @Test
    void versionOneStaysReadable() {
        String stored =
                "01ff010569642dc3a906636861726765076f726465722d37010574726163650131046f6e636580a0f1c2b13480f0cc86a637"
                        + "b0ea010580d095ffbc31fffffffffffffffe0304086465636c696e6564";
        assertThat(HexFormat.of().formatHex(TaskCodec.envelope(FULL))).isEqualTo(stored);
        assertThat(TaskCodec.decode(HexFormat.of().parseHex(stored), PAYLOAD)).isEqualTo(FULL);
    }

    @Test
    void aLaterVersionIsRefusedByName() {
        byte[] envelope = TaskCodec.envelope(FULL);
        envelope[0] = 3;
        assertThatThrownBy(() -> TaskCodec.decode(envelope, PAYLOAD)).hasMessageContaining("version 3");
    }

    @Property(seed = "7", tries = 2000)
    void damagedBytesGiveATaskOrAReason(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        byte[] sound = TaskCodec.envelope(random.nextBoolean() ? FULL : WITH_FLOW);
        byte[] damaged =
                Arrays.copyOf(sound, random.nextBoolean() ? sound.length : 1 + random.nextInt(2 * sound.length));
        damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
        try {
            TaskRecord task = TaskCodec.decode(damaged, PAYLOAD);
            assertThat(TaskCodec.decode(TaskCodec.envelope(task), PAYLOAD))
                    .usingRecursiveComparison()
                    .isEqualTo(task);
        } catch (IllegalArgumentException e) {
            assertThat(e).hasMessageMatching("(it|its|a number) .*");
        }
    }
}
