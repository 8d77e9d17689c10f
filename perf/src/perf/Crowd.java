package perf;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** Callers that write random customers' documents. All of it runs on one event loop. */
final class Crowd {
    /** A node's own deadline for a write. */
    private static final long DEADLINE_MS = 5000;

    private static final int MAX_CONNECTIONS = 4096;
    private static final Buffer DOCUMENT = Buffer.buffer("{\"text\":\"" + "x".repeat(200) + "\"}");

    /** One trial's results. Times are in milliseconds, from when a request was due. */
    static final class Answers {
        final List<Double> good = new ArrayList<>();
        final List<Double> shed = new ArrayList<>();

        /** Leaves out what the node answers once the load has stopped. */
        long goodWhileLoaded;

        long failed;

        /** The failures that found no connection. */
        long unsent;

        private final Promise<Answers> done = Promise.promise();
        private final long end;
        private long open;

        Answers(int seconds) {
            end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
        }

        long all() {
            return good.size() + shed.size() + failed;
        }

        private boolean loaded() {
            return System.nanoTime() < end;
        }

        private void settle() {
            if (open == 0 && !loaded()) {
                done.tryComplete(this);
            }
        }
    }

    private final Vertx vertx;
    private final Context context;
    private final HttpClient http;
    private final int customers;

    Crowd(Vertx vertx, String url, int customers) {
        this.vertx = vertx;
        this.context = vertx.getOrCreateContext();
        this.customers = customers;
        URI node = URI.create(url);
        this.http = vertx.createHttpClient(
                new HttpClientOptions().setDefaultHost(node.getHost()).setDefaultPort(node.getPort()),
                new PoolOptions().setHttp1MaxSize(MAX_CONNECTIONS).setMaxWaitQueueSize(MAX_CONNECTIONS));
    }

    /** Each caller waits for its answer, so the node sets the pace. */
    Answers closed(int callers, int seconds) throws TimeoutException {
        Answers answers = new Answers(seconds);
        context.runOnContext(here -> IntStream.range(0, callers).forEach(caller -> keepWriting(answers)));
        return answers.done.future().await(seconds + 60, TimeUnit.SECONDS);
    }

    private void keepWriting(Answers answers) {
        if (answers.loaded()) {
            write(answers, System.nanoTime()).onComplete(ended -> context.runOnContext(next -> keepWriting(answers)));
        }
        answers.settle();
    }

    /** Requests go by the clock, whatever becomes of the earlier ones, and heed no Retry-After. */
    Answers open(long perSecond, int seconds) throws TimeoutException {
        Answers answers = new Answers(seconds);
        long start = System.nanoTime();
        AtomicLong sent = new AtomicLong();
        context.runOnContext(here -> vertx.setPeriodic(1, timer -> {
            long due = Math.min(seconds * perSecond, (System.nanoTime() - start) * perSecond / 1_000_000_000);
            while (sent.get() < due) {
                write(answers, start + sent.getAndIncrement() * 1_000_000_000 / perSecond);
            }
            if (due == seconds * perSecond) {
                vertx.cancelTimer(timer);
                answers.settle();
            }
        }));
        return answers.done.future().await(seconds + 60, TimeUnit.SECONDS);
    }

    private Future<?> write(Answers answers, long due) {
        answers.open++;
        String path = "/v1/customers/" + ThreadLocalRandom.current().nextInt(customers) + "/metadata/prefs";
        return http.request(HttpMethod.PUT, path)
                .onFailure(noConnection -> answers.unsent++)
                .compose(request -> request.putHeader("Authorization", "Bearer " + Setup.TOKEN)
                        .send(DOCUMENT)
                        .compose(response -> response.end().map(response.statusCode())))
                .otherwise(0)
                .onSuccess(status -> {
                    double millis = (System.nanoTime() - due) / 1e6;
                    if (status == 200 && millis <= DEADLINE_MS) {
                        answers.good.add(millis);
                        answers.goodWhileLoaded += answers.loaded() ? 1 : 0;
                    } else if (status == 429) {
                        answers.shed.add(millis);
                    } else if (status == 200 || status == 503 || status == 0) {
                        answers.failed++;
                    } else {
                        answers.done.tryFail(new IllegalStateException("a write got " + status));
                    }
                    answers.open--;
                    answers.settle();
                });
    }

    static double percentile(List<Double> times, int percent) {
        return times.stream()
                .sorted()
                .skip((long) times.size() * percent / 100)
                .findFirst()
                .orElse(Double.NaN);
    }
}
