package perf;

import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import java.util.regex.Matcher;
import java.util.stream.IntStream;

/** Counts the tasks of one round, on either side. A payload holds its own number and the round's size. */
final class Tally {
    private static final int PAYLOAD_BYTES = 200;

    private long count;
    private long checksum;
    private long firstNanos;

    static byte[] payload(int number, int total, SplittableRandom random) {
        byte[] payload = new byte[PAYLOAD_BYTES];
        random.nextBytes(payload);
        return ByteBuffer.wrap(payload).putInt(number).putInt(total).array();
    }

    /** Prints a line at the round's last task, and then returns true. */
    synchronized boolean add(byte[] payload) {
        ByteBuffer fields = ByteBuffer.wrap(payload);
        if (count == 0) {
            firstNanos = System.nanoTime();
        }
        checksum += mixed(fields.getInt());
        if (++count < fields.getInt()) {
            return false;
        }
        System.out.println("drained " + checksum + " in " + (System.nanoTime() - firstNanos));
        count = 0;
        checksum = 0;
        return true;
    }

    /** Waits for the process's line, checks that each task came once, and returns the seconds from first to last. */
    static double await(Child process, int total) throws Exception {
        Matcher line = process.awaitLine("drained (\\S+) in (\\d+)");
        long expected = IntStream.range(0, total).mapToLong(Tally::mixed).sum();
        Benchmark.check(Long.parseLong(line.group(1)) == expected, "a task was lost or repeated");
        return Long.parseLong(line.group(2)) / 1e9;
    }

    /** In a plain sum, two repeats could hide two losses. */
    private static long mixed(int number) {
        return new SplittableRandom(number).nextLong();
    }
}
