package dev.tiffin.web.bridge;

import java.util.concurrent.atomic.AtomicLong;

/** The bytes that all of a node's sockets may hold beyond their own shares. Safe on any thread. */
final class Allowance {
    private final AtomicLong left;

    Allowance(long bytes) {
        this.left = new AtomicLong(bytes);
    }

    /** It may be overdrawn, since the bytes are already in memory. A negative number gives some back. */
    void draw(long bytes) {
        left.addAndGet(-bytes);
    }

    boolean spent() {
        return left.get() <= 0;
    }
}
