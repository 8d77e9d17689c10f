package dev.tiffin.bus;

import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * One round of an event loop over its ready sockets. When the loop itself is what limits a node, calls wait in the
 * sockets, where no count of open calls sees them, and a long round is the only sign. It belongs to the loop.
 */
final class Round {
    /** So many are always taken, or a pause of the JVM would shed an ordinary load. */
    static final int FREE_CALLS = 256;

    static final long LONG_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private long began;
    private int calls;

    /** Counts a call, and tells whether it should be refused. {@code afterwards} runs a task once the round is over. */
    boolean overruns(long now, Executor afterwards) {
        if (calls++ == 0) {
            began = now;
            afterwards.execute(() -> calls = 0);
        }
        return calls > FREE_CALLS && now - began > LONG_NANOS;
    }
}
