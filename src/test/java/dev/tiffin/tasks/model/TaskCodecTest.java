package dev.tiffin.tasks.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
        byte[] sound = TaskCodec.envelope(FULL);
        byte[] damaged =
                Arrays.copyOf(sound, random.nextBoolean() ? sound.length : 1 + random.nextInt(2 * sound.length));
        damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
        try {
            TaskRecord task = TaskCodec.decode(damaged, PAYLOAD);
            assertThat(TaskCodec.decode(TaskCodec.envelope(task), PAYLOAD)).isEqualTo(task);
        } catch (IllegalArgumentException e) {
            assertThat(e).hasMessageMatching("(it|its|a number) .*");
        }
    }
}
