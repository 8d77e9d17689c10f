package dev.tiffin.app;

import dev.tiffin.config.StartupException;
import dev.tiffin.wire.Durations;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Blocking waits for the thread that starts or stops a node, which is never one of Vert.x's. */
final class Waits {
    private static final Duration DEADLINE = Duration.ofSeconds(60);

    private Waits() {}

    /** {@code action} completes "cannot ...". */
    static <T> T result(String action, Future<T> future) {
        try {
            return future.toCompletionStage().toCompletableFuture().get(DEADLINE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof StartupException known
                    ? known
                    : new StartupException("cannot " + action + ": " + Problems.describe(e), e);
        } catch (TimeoutException e) {
            throw new StartupException("cannot " + action + ": no answer within " + Durations.format(DEADLINE), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StartupException("cannot " + action + ": interrupted", e);
        }
    }
}
