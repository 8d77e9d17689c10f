package dev.tiffin.tasks.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tiffin.tasks.checkpoint.Checkpoint.BacklogStart;
import dev.tiffin.tasks.checkpoint.Checkpoint.OffsetRun;
import dev.tiffin.tasks.model.BinaryReader;
import dev.tiffin.tasks.model.BinaryWriter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.zip.CRC32;

/**
 * What Kafka stores for a partition: an offset, and a short text that holds its checkpoint or points to a larger one.
 * docs/formats.md gives the layouts.
 */
public record OffsetCommit(long offset, String metadata) implements CommitDraft {
    /** A broker's default cap. */
    public static final int MAX_METADATA = 4096;

    static final long MAX_TASKS = 1 << 20;
    private static final String INLINE = "t1:";
    private static final String POINTER = "t2:";
    private static final int CHECKSUM_DIGITS = 8;
    private static final int RAN_IN_NODE = 1;
    private static final int DEFERS_FLOW_TASKS = 2;

    /** For a checkpoint with no evicted tasks. The caller must see that the text fits. */
    public static OffsetCommit of(Checkpoint checkpoint) {
        if (!checkpoint.evicted().isEmpty()) {
            throw new IllegalArgumentException("a commit's metadata can't hold evicted tasks");
        }
        long offset = checkpoint.offset();
        BinaryWriter out = new BinaryWriter();
        out.varint(flags(checkpoint.ranInNode(), checkpoint.defersFlowTasks()));
        out.varint(checkpoint.frontier() - offset);
        out.varint(checkpoint.deferred());
        out.varint(checkpoint.backlogs().size());
        checkpoint.backlogs().forEach(backlog -> CheckpointFieldCodec.write(backlog, offset, out));
        long position = offset;
        for (OffsetRun run : checkpoint.runs()) {
            CheckpointFieldCodec.write(run, position, out);
            position = run.end();
        }
        return encode(INLINE, offset, out);
    }

    /**
     * Leaves out the failures and backoffs of the latest tasks, until the text has this length or there are none left. The
     * next owner then retries those tasks early, but runs no finished one again.
     */
    public static OffsetCommit withFewerRetries(Checkpoint checkpoint, int maxLength) {
        for (int kept = checkpoint.runs().size() * 3 / 4; ; kept = kept * 3 / 4) {
            OffsetCommit commit = of(checkpoint.withRetriesOfFirst(kept));
            if (kept == 0 || commit.metadata.length() <= maxLength) {
                return commit;
            }
        }
    }

    public static OffsetCommit of(CheckpointPointer pointer) {
        CheckpointPointer.Summary summary = pointer.summary();
        BinaryWriter out = new BinaryWriter();
        out.varint(flags(summary.ranInNode(), summary.defersFlowTasks()));
        out.varint(summary.frontier() - summary.offset());
        out.varint(summary.deferred());
        out.varint(summary.unfinished());
        out.fixedLong(pointer.chain().id());
        out.varint(pointer.chain().from());
        out.varint(pointer.chain().records());
        return encode(POINTER, summary.offset(), out);
    }

    /**
     * What the text says by itself. If that is foreign, damaged, of a later version or a {@link #pointer}, it is only that
     * nothing from the offset on is finished.
     */
    public Checkpoint checkpoint() {
        return decode(INLINE, this::decodeCheckpoint).orElseGet(() -> Checkpoint.at(offset));
    }

    public Optional<CheckpointPointer> pointer() {
        return decode(POINTER, in -> {
            long flags = in.varint(RAN_IN_NODE | DEFERS_FLOW_TASKS);
            return new CheckpointPointer(
                    new CheckpointPointer.Summary(
                            offset,
                            offset + in.varintAsLong(),
                            in.varintAsLong(),
                            in.varintAsLong(),
                            (flags & RAN_IN_NODE) != 0,
                            (flags & DEFERS_FLOW_TASKS) != 0),
                    new CheckpointPointer.Chain(in.fixedLong(), in.varintAsLong(), in.varintAsInt()));
        });
    }

    private Checkpoint decodeCheckpoint(BinaryReader in) {
        long flags = in.varint(RAN_IN_NODE | DEFERS_FLOW_TASKS);
        long frontier = offset + in.varintAsLong();
        long deferred = in.varintAsLong();
        List<BacklogStart> backlogStarts = new ArrayList<>();
        for (int count = in.varintAsInt(); count > 0; count--) {
            backlogStarts.add(CheckpointFieldCodec.readBacklog(offset, in));
        }
        List<OffsetRun> runs = new ArrayList<>();
        long position = offset;
        long tasks = 0;
        while (in.remaining() > 0) {
            OffsetRun run = CheckpointFieldCodec.readRun(position, in);
            runs.add(run);
            position = run.end();
            tasks += run.length();
            if (position > frontier || tasks > MAX_TASKS) {
                throw new IllegalArgumentException("the runs are out of range");
            }
        }
        return new Checkpoint(
                frontier,
                runs,
                List.of(),
                backlogStarts,
                deferred,
                (flags & RAN_IN_NODE) != 0,
                (flags & DEFERS_FLOW_TASKS) != 0);
    }

    private static int flags(boolean ranInNode, boolean defersFlowTasks) {
        return (ranInNode ? RAN_IN_NODE : 0) | (defersFlowTasks ? DEFERS_FLOW_TASKS : 0);
    }

    public static OffsetCommit encode(String version, long offset, BinaryWriter out) {
        String body = Base64.getEncoder().withoutPadding().encodeToString(out.bytes());
        return new OffsetCommit(offset, version + checksum(offset, body) + body);
    }

    public <T> Optional<T> decode(String version, Function<BinaryReader, T> decode) {
        int bodyStart = version.length() + CHECKSUM_DIGITS;
        if (metadata.length() <= bodyStart || !metadata.startsWith(version)) {
            return Optional.empty();
        }
        String body = metadata.substring(bodyStart);
        try {
            return metadata.startsWith(checksum(offset, body), version.length())
                    ? Optional.of(
                            decode.apply(new BinaryReader(Base64.getDecoder().decode(body))))
                    : Optional.empty();
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /** It covers the offset too: a tool that moves the offset may keep the text. */
    private static String checksum(long offset, String body) {
        CRC32 crc = new CRC32();
        crc.update((offset + ":" + body).getBytes(UTF_8));
        return HexFormat.of().toHexDigits((int) crc.getValue());
    }
}
