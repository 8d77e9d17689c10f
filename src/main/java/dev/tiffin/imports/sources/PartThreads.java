package dev.tiffin.imports.sources;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tiffin.platform.json.Problems;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Works on several parts at once. Each step has deadlines of its own. */
final class PartThreads {
    private static final int STOP_SECONDS = 10;

    private PartThreads() {}

    /** The results in the parts' order. The first failure interrupts the other steps, and is thrown. */
    @CanIgnoreReturnValue
    static <P, R> List<R> map(List<P> parts, int threads, Function<P, R> step) {
        ExecutorService pool = Executors.newFixedThreadPool(
                threads,
                BasicThreadFactory.builder()
                        .namingPattern("tiffin-import-part-%d")
                        .daemon(true)
                        .build());
        try {
            try {
                return collect(new ExecutorCompletionService<>(pool), parts, step);
            } finally {
                pool.shutdownNow();
                pool.awaitTermination(STOP_SECONDS, TimeUnit.SECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Problems.unavailable("interrupted", e);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof OutOfMemoryError) {
                throw Problems.tooLarge("ran out of memory, as very large pages of Parquet can cause; "
                        + "lower --parallel, or raise the heap with JAVA_OPTS=-Xmx4g");
            }
            throw ExceptionUtils.asRuntimeException(Problems.unwrap(e));
        }
    }

    private static <P, R> List<R> collect(CompletionService<R> ended, List<P> parts, Function<P, R> step)
            throws InterruptedException, ExecutionException {
        List<Future<R>> steps =
                parts.stream().map(part -> ended.submit(() -> step.apply(part))).toList();
        for (int i = 0; i < steps.size(); i++) {
            ended.take().get();
        }
        List<R> results = new ArrayList<>();
        for (Future<R> each : steps) {
            results.add(each.get());
        }
        return results;
    }
}
