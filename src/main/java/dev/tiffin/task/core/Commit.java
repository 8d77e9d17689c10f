package dev.tiffin.task.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tiffin.task.core.Checkpoint.Kind;
import dev.tiffin.task.core.Checkpoint.Lane;
import dev.tiffin.task.core.Checkpoint.Mark;
import dev.tiffin.task.core.Checkpoint.Run;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/** A checkpoint as Kafka stores it: an offset and a short text. docs/formats.md gives the layout. */
public record Commit(long offset, String metadata) {

    /** A broker's default cap. */
    static final int MAX_METADATA = 4096;

    private static final String VERSION = "t1:";
    private static final int CHECKSUM_DIGITS = 8;
    private static final long MAX_TASKS = 1 << 20;
    private static final int HAS_LENGTH = 1;
    private static final int HAS_MARK = 2;

    /** If the checkpoint doesn't fit, as much of its beginning as does. The rest would be replayed, never skipped. */
    public static Commit of(Checkpoint checkpoint) {
        Commit best = encode(checkpoint);
        if (best.metadata.length() <= MAX_METADATA) {
            return best;
        }
        long fits = checkpoint.offset();
        long overflows = checkpoint.frontier();
        while (overflows - fits > 1) {
            long middle = (fits + overflows) >>> 1;
            if (encode(checkpoint.upTo(middle)).metadata.length() <= MAX_METADATA) {
                fits = middle;
            } else {
                overflows = middle;
            }
        }
        return encode(checkpoint.upTo(fits));
    }

    /** Metadata that is foreign, damaged or of a later version says only that nothing from the offset on is finished. */
    public Checkpoint checkpoint() {
        int bodyStart = VERSION.length() + CHECKSUM_DIGITS;
        if (metadata.length() > bodyStart
                && metadata.startsWith(VERSION + checksum(offset, metadata.substring(bodyStart)))) {
            try {
                return decode(new Unpacker(Base64.getDecoder().decode(metadata.substring(bodyStart))));
            } catch (IllegalArgumentException e) {
                return Checkpoint.at(offset);
            }
        }
        return Checkpoint.at(offset);
    }

    private static Commit encode(Checkpoint checkpoint) {
        long offset = checkpoint.offset();
        Packer out = new Packer();
        out.number(checkpoint.exposed() ? 1 : 0);
        out.number(checkpoint.frontier() - offset);
        out.number(checkpoint.deferred());
        out.number(checkpoint.backlogs().size());
        for (Lane lane : checkpoint.backlogs()) {
            out.number((lane.start() - offset) << 2 | code(lane.kind()));
            out.word(lane.hash());
        }
        long position = offset;
        for (Run run : checkpoint.runs()) {
            boolean marked = !run.mark().equals(Mark.FRESH);
            out.number((run.start() - position) << 2 | (run.length() > 1 ? HAS_LENGTH : 0) | (marked ? HAS_MARK : 0));
            if (run.length() > 1) {
                out.number(run.length());
            }
            if (marked) {
                encode(run.mark(), out);
            }
            position = run.end();
        }
        String body = Base64.getEncoder().withoutPadding().encodeToString(out.bytes());
        return new Commit(offset, VERSION + checksum(offset, body) + body);
    }

    private static void encode(Mark mark, Packer out) {
        out.number((long) mark.failures() << 4
                | (long) mark.crashes() << 2
                | (mark.running() ? 2 : 0)
                | (mark.notBefore() > 0 ? 1 : 0));
        if (mark.notBefore() > 0) {
            out.number((mark.notBefore() + 999) / 1000);
        }
    }

    private Checkpoint decode(Unpacker in) {
        boolean exposed = in.number(1) == 1;
        long frontier = offset + in.amount();
        long deferred = in.amount();
        List<Lane> lanes = new ArrayList<>();
        for (int count = in.count(); count > 0; count--) {
            long head = in.amount();
            lanes.add(new Lane(kind(head & 3), in.word(), offset + (head >> 2)));
        }
        List<Run> runs = new ArrayList<>();
        long position = offset;
        long tasks = 0;
        while (in.remaining() > 0) {
            long head = in.amount();
            int length = (head & HAS_LENGTH) == 0 ? 1 : in.count();
            Run run = new Run(position + (head >> 2), length, (head & HAS_MARK) == 0 ? Mark.FRESH : mark(in));
            runs.add(run);
            position = run.end();
            tasks += length;
            if (position > frontier || tasks > MAX_TASKS) {
                throw new IllegalArgumentException("the runs are out of range");
            }
        }
        return new Checkpoint(frontier, runs, lanes, deferred, exposed);
    }

    private static Mark mark(Unpacker in) {
        int bits = in.count();
        return new Mark(bits >> 4, bits >> 2 & 3, (bits & 2) != 0, (bits & 1) == 0 ? 0 : in.number(1L << 40) * 1000);
    }

    private static int code(Kind kind) {
        return switch (kind) {
            case KEY -> 0;
            case NAME -> 1;
            case KEYED_NAME -> 2;
        };
    }

    private static Kind kind(long code) {
        return Stream.of(Kind.values())
                .filter(kind -> code(kind) == code)
                .findFirst()
                .orElseThrow(IllegalArgumentException::new);
    }

    /** It covers the offset too: a tool that moves the offset may keep the text. */
    private static String checksum(long offset, String body) {
        CRC32 crc = new CRC32();
        crc.update((offset + ":" + body).getBytes(UTF_8));
        return HexFormat.of().toHexDigits((int) crc.getValue());
    }
}
