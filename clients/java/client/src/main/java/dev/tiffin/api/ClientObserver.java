package dev.tiffin.api;

import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sees a client's calls and handlers, for traces and metrics. It must be safe on any thread, and must not block. */
public interface ClientObserver {

    /**
     * Runs on the caller's thread as a call starts.
     *
     * @param operation {@code submit}, {@code status}, {@code wait}, {@code cancel}, {@code run}, {@code list},
     *     {@code open_batch}, {@code close_batch}, {@code read_batch}, {@code abandon_batch}, {@code read}, {@code lookup},
     *     {@code history}, {@code put}, {@code patch}, {@code json_patch}, {@code increment}, {@code add}, {@code remove},
     *     {@code delete} or {@code erase}
     * @param queue null for a call on metadata or on a batch
     * @param traceHeaders empty; a submit adds what is put here to each task that has no {@code traceparent} of its own
     * @return what to tell when the call ends, with its failure or null
     */
    default Consumer<@Nullable Throwable> callStarted(
            String operation, @Nullable String queue, Map<String, String> traceHeaders) {
        return failure -> {};
    }

    /** Runs on the handler's thread. It must call the handler once, and end as that does. */
    default CompletionStage<Outcome> aroundHandler(Delivery<?> delivery, Callable<CompletionStage<Outcome>> handler)
            throws Exception {
        return handler.call();
    }
}
