package dev.tiffin.bus;

import dev.tiffin.api.TiffinException;
import dev.tiffin.wire.Problems;
import io.micrometer.core.instrument.Counter;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.function.Supplier;

/** Refuses the calls that would only wait until their deadline, so that the rest are answered in time. Safe on any thread. */
public final class Gate {
    /** A call may wait about a fifth of its deadline. Noticing takes two such windows, while the line grows. */
    private static final int WINDOWS_PER_DEADLINE = 5;

    private final String work;
    private final boolean enabled;
    private final Counter shed;

    /** Guarded by this. */
    private final Allowance allowance;

    Gate(String work, Duration deadline, boolean enabled, Counter shed) {
        this.work = work;
        this.enabled = enabled;
        this.shed = shed;
        this.allowance = new Allowance(deadline.toNanos() / WINDOWS_PER_DEADLINE, System.nanoTime());
    }

    public static TiffinException refusal(String work) {
        return Problems.full("this node is shedding " + work + ": more arrive than it can answer in time");
    }

    public <T> Future<T> pass(Supplier<Future<T>> call) {
        if (!enter()) {
            return Future.failedFuture(refusal(work));
        }
        return Futures.attempt(call).andThen(result -> leave(result.succeeded() || isAnswer(result.cause())));
    }

    /** For a caller that can refuse more cheaply, and must if the answer is yes. */
    public synchronized boolean refuses() {
        boolean refused = enabled && allowance.refuses(System.nanoTime());
        if (refused) {
            shed.increment();
        }
        return refused;
    }

    private synchronized boolean enter() {
        if (refuses()) {
            return false;
        }
        allowance.entered();
        return true;
    }

    private synchronized void leave(boolean answered) {
        allowance.left(answered, System.nanoTime());
    }

    private static boolean isAnswer(Throwable failure) {
        return Problems.unwrap(failure) instanceof TiffinException problem && problem.status() < 429;
    }
}
