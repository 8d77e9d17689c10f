package dev.tiffin.web.bridge;

import dev.tiffin.api.TiffinException;
import dev.tiffin.wire.Problems;
import java.time.Duration;

/** What one socket holds of the node: the calls that it waits for, and the answers and pushes that it has not yet read. */
final class Load {
    private static final int MAX_CALLS = 1024;
    private static final int MAX_BYTES = 16 << 20;

    private int calls;
    private long callBytes;
    private long unreadBytes;
    private long lastMoved;

    void took(int bytes) {
        calls++;
        callBytes += bytes;
    }

    void answered(int bytes) {
        calls--;
        callBytes -= bytes;
    }

    void queued(int bytes) {
        if (unreadBytes == 0) {
            lastMoved = System.nanoTime();
        }
        unreadBytes += bytes;
    }

    void sent(int bytes) {
        unreadBytes -= bytes;
        lastMoved = System.nanoTime();
    }

    /** Whether the client waits for the node. */
    boolean answering() {
        return calls > 0;
    }

    boolean idle() {
        return calls == 0 && unreadBytes == 0;
    }

    boolean full() {
        return calls >= MAX_CALLS || callBytes >= MAX_BYTES;
    }

    /** Whether the node waits for the client. */
    boolean unread() {
        return unreadBytes >= MAX_BYTES;
    }

    /** Pushes wait well short of {@link #unread}, so that they alone never stop a worker's settles from being read. */
    boolean hasRoom() {
        return unreadBytes < MAX_BYTES / 2;
    }

    /** Whether something has waited this long to be read, and nothing was. */
    boolean stuckFor(Duration patience) {
        return unreadBytes > 0 && System.nanoTime() - lastMoved > patience.toNanos();
    }

    /** Far enough past {@link #unread} that a burst of large answers to a sound client doesn't reach it. */
    boolean abandoned() {
        return unreadBytes >= 4L * MAX_BYTES;
    }

    static TiffinException refusal() {
        return Problems.full(
                "this socket is at its limit of " + MAX_CALLS + " calls or " + (MAX_BYTES >> 20) + " MiB at once");
    }
}
