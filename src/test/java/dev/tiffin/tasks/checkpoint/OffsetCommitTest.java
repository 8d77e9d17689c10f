package dev.tiffin.tasks.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.api.Priority;
import dev.tiffin.tasks.checkpoint.Checkpoint.BacklogKind;
import dev.tiffin.tasks.checkpoint.Checkpoint.BacklogStart;
import dev.tiffin.tasks.checkpoint.Checkpoint.LaneContents;
import dev.tiffin.tasks.checkpoint.Checkpoint.OffsetRun;
import dev.tiffin.tasks.checkpoint.Checkpoint.RetryState;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.zip.CRC32;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class OffsetCommitTest {
    private static final Checkpoint SAMPLE = new Checkpoint(
            5000,
            List.of(
                    new OffsetRun(100, 1, new RetryState(2, 1, true, 1_800_000_000_000L)),
                    new OffsetRun(4000, 30, RetryState.FRESH)),
            List.of(),
            List.of(
                    new BacklogStart(BacklogKind.KEY, Checkpoint.hash("order-7"), 101),
                    new BacklogStart(BacklogKind.KEYED_NAME, Checkpoint.hash("charge"), 900)),
            250,
            true);

    @Test
    void versionOneStaysReadable() {
        OffsetCommit stored = new OffsetCommit(100, "t1:a443b60dAaQm+gECBIYuuQMl4zlMghlAA2iRiVp3BgIngKSn2gbteR4");
        assertThat(OffsetCommit.of(SAMPLE)).isEqualTo(stored);
        assertThat(stored.checkpoint()).isEqualTo(SAMPLE);
    }

    @Test
    void lanesInFullStayReadable() {
        List<BacklogStart> lanes = List.of(
                BacklogStart.of(100, new LaneContents(new LaneId(Priority.HIGH, "café-17", "cook"), true, 200, 4999)),
                BacklogStart.of(900, new LaneContents(new LaneId(Priority.LOW, null, "mail"), false, 49, 1000)),
                BacklogStart.of(1000, new LaneContents(new LaneId(Priority.NORMAL, "g", "a"), false, 1, 1000)));
        Checkpoint checkpoint = new Checkpoint(5000, List.of(), List.of(), lanes, 250, false);
        OffsetCommit stored =
                new OffsetCommit(100, "t1:09f4de43AKQm+gEDAwcIY2Fmw6ktMTcEY29va8gBoyaDGQgEbWFpbDFkkxwCAWcBYQEA");

        assertThat(OffsetCommit.of(checkpoint)).isEqualTo(stored);
        assertThat(stored.checkpoint()).isEqualTo(checkpoint);
        assertThat(lanes)
                .extracting(BacklogStart::hash)
                .containsExactly(0x386d6c0694c029daL, 0x8415cd6e3b22912eL, 0xfbf10d12668ba355L);
    }

    @Test
    void theFlagForDeferredTasksOfVersionTwoStaysReadable() {
        Checkpoint flagged = new Checkpoint(5000, List.of(), List.of(), SAMPLE.backlogs(), 250, false, true);
        CheckpointPointer.Summary summary = new CheckpointPointer.Summary(101, 5000, 250, 250, true, true);
        CheckpointPointer pointer = new CheckpointPointer(summary, new CheckpointPointer.Chain(-2, 700, 3));

        assertThat(firstNumber(OffsetCommit.of(flagged))).isEqualTo(2);
        assertThat(OffsetCommit.of(flagged).checkpoint().within(0, 5000)).isEqualTo(flagged);
        assertThat(firstNumber(OffsetCommit.of(pointer))).isEqualTo(3);
        assertThat(OffsetCommit.of(pointer).pointer()).contains(pointer);
        assertThat(CheckpointDelta.replay(CheckpointDelta.whole(flagged).encode(), summary))
                .hasValueSatisfying(
                        replayed -> assertThat(replayed.defersFlowTasks()).isTrue());
    }

    private static int firstNumber(OffsetCommit commit) {
        return Base64.getDecoder().decode(commit.metadata().substring(11))[0];
    }

    @Test
    void versionTwoStaysReadable() {
        CheckpointPointer pointer = new CheckpointPointer(
                new CheckpointPointer.Summary(100, 5000, 250, 281, true, false),
                new CheckpointPointer.Chain(-2, 700, 3));
        OffsetCommit stored = new OffsetCommit(100, "t2:76ab8fd2AaQm+gGZAv/////////+vAUD");

        assertThat(OffsetCommit.of(pointer)).isEqualTo(stored);
        assertThat(stored.pointer()).contains(pointer);
        assertThat(stored.checkpoint()).as("without its chain").isEqualTo(Checkpoint.at(100));
        assertThat(new OffsetCommit(99, stored.metadata()).pointer()).isEmpty();
    }

    @Test
    void deltasOfVersionOneStayReadable() {
        Checkpoint.EvictedTask evicted = new Checkpoint.EvictedTask(
                4000,
                new RetryState(3, 0, false, 1_800_000_000_000L),
                Checkpoint.hash("order-8"),
                Checkpoint.hash("a1"));
        CheckpointDelta second = new CheckpointDelta(
                List.of(100L, 4000L), List.of(SAMPLE.backlogs().get(0)), List.of(), List.of(evicted), List.of());
        String whole = "0100000292032780a4a7da06ed791e00029403862eb90325e3394c921c40036891895a7706";
        String delta = "010264bc1e019403862eb90325e3394c0001a01f3180a4a7da0644e69c1f4c81016ad2155f420d616a8400";
        CheckpointPointer.Summary summary = new CheckpointPointer.Summary(900, 5000, 250, 280, false, false);
        HexFormat hex = HexFormat.of();

        assertThat(hex.formatHex(CheckpointDelta.whole(SAMPLE).encode())).isEqualTo(whole);
        assertThat(hex.formatHex(second.encode())).isEqualTo(delta);
        assertThat(CheckpointDelta.replay(hex.parseHex(whole + delta), summary))
                .contains(new Checkpoint(
                        5000,
                        List.of(new OffsetRun(4001, 29, RetryState.FRESH)),
                        List.of(evicted),
                        List.of(SAMPLE.backlogs().get(1)),
                        250,
                        false));
        assertThat(List.of("", whole, delta, whole + delta.substring(0, 20), whole + "02" + delta.substring(2)))
                .as("cut short, or of a later version")
                .allMatch(bytes ->
                        CheckpointDelta.replay(hex.parseHex(bytes), summary).isEmpty());
    }

    @Property(seed = "7", tries = 500)
    void damagedOrForeignMetadataMeansReplayFromTheOffset(@ForAll long seed, @ForAll String foreign) {
        SplittableRandom random = new SplittableRandom(seed);
        String sound = OffsetCommit.of(SAMPLE).metadata();
        int at = random.nextInt(sound.length());
        String flipped =
                sound.substring(0, at) + (char) (sound.charAt(at) ^ (1 + random.nextInt(7))) + sound.substring(at + 1);
        for (String metadata : List.of(foreign, "t1:" + foreign, sound.substring(0, at), flipped)) {
            assertThat(new OffsetCommit(100, metadata).checkpoint()).isEqualTo(Checkpoint.at(100));
        }
        assertThat(new OffsetCommit(99, sound).checkpoint())
                .as("after an offset reset that kept the text")
                .isEqualTo(Checkpoint.at(99));
    }

    @Property(seed = "7", tries = 5000)
    void anyBodyWithASoundChecksumStaysInRange(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        byte[] sound =
                Base64.getDecoder().decode(OffsetCommit.of(SAMPLE).metadata().substring(11));
        byte[] bytes = Arrays.copyOf(sound, random.nextBoolean() ? sound.length : 1 + random.nextInt(60));
        random.ints(1 + random.nextInt(4), 0, bytes.length).forEach(at -> bytes[at] = (byte) random.nextInt());
        String body = Base64.getEncoder().withoutPadding().encodeToString(bytes);
        CRC32 crc = new CRC32();
        crc.update(("100:" + body).getBytes(UTF_8));

        Checkpoint read = new OffsetCommit(100, "t1:%08x%s".formatted(crc.getValue(), body)).checkpoint();

        assertThat(read.offset()).isBetween(100L, read.frontier());
        assertThat(read.runs()).allMatch(run -> run.start() >= 100 && run.end() <= read.frontier());
        assertThat(read.runs().stream().mapToLong(OffsetRun::length).sum()).isBetween(0L, 1L << 20);
    }

    @Test
    void aCommitPastTheEndOfItsLogIsNotTrusted() {
        assertThat(SAMPLE.within(50, 4999).unfinished(4999)).isEqualTo(4949);
    }
}
