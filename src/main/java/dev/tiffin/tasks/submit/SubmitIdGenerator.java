package dev.tiffin.tasks.submit;

import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/** The numbers that tell submits apart, and the ids made from them. Both rise with time. Safe on any thread. */
public final class SubmitIdGenerator {
    private static final int BITS_BELOW_TIME = 21;
    private static final AtomicLong LAST = new AtomicLong();

    private SubmitIdGenerator() {}

    /** A random start within the millisecond makes it rare, but not impossible, that two nodes draw the same one. */
    public static long next(long now) {
        long fresh = now << BITS_BELOW_TIME | ThreadLocalRandom.current().nextLong(1L << (BITS_BELOW_TIME - 1));
        return LAST.updateAndGet(last -> last >> BITS_BELOW_TIME >= now ? last + 1 : fresh);
    }

    /** When the token was made, which a retry or a redrive doesn't change. */
    public static long timeOf(long token) {
        return token >> BITS_BELOW_TIME;
    }

    /** A version 7 UUID, which sorts as the token does. */
    static String id(long token) {
        long below = token & ((1L << BITS_BELOW_TIME) - 1);
        long high = (token >> BITS_BELOW_TIME) << 16 | 0x7000 | below >> 9;
        long random = ThreadLocalRandom.current().nextLong() >>> 11;
        return new UUID(high, 1L << 63 | (below & 0x1ff) << 53 | random).toString();
    }
}
