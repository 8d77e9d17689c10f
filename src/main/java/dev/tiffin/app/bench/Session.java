package dev.tiffin.app.bench;

import static java.util.Objects.requireNonNull;

import dev.tiffin.api.TiffinException;
import dev.tiffin.app.cli.Caller;
import dev.tiffin.app.cli.Target;
import dev.tiffin.bus.Futures;
import dev.tiffin.call.Endpoint;
import dev.tiffin.wire.Json;
import dev.tiffin.wire.Problems;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.WebSocketClient;
import io.vertx.core.http.WebSocketClientOptions;
import io.vertx.core.net.PemTrustOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** One run against a deployment: it prepares its namespace and queue, and then makes calls at a fixed rate, whatever the answers do. */
record Session(Caller admin, Endpoint workerNode, Optional<Path> caCert, Result.Load load) {
    private static final String OWNER = "tiffin-bench";
    private static final int MAX_OPEN = 4096;
    private static final int SEEDS_AT_ONCE = 16;

    Result run(Duration warmUp) {
        Target namespace = Target.of("/v1/namespaces/*", load.name());
        Target queue = Target.of("/v1/queues/*", load.name());
        refuseIfAnothers("namespace", namespace);
        refuseIfAnothers("queue", queue);
        // Deleting the namespace afterwards would scan the whole store, so its documents expire instead.
        admin.send(
                "PUT",
                namespace,
                Json.object().put("owner", OWNER).put("ttl", "2d").set("schema", Workload.SCHEMA));
        admin.send("PUT", queue, Json.object().put("owner", OWNER).put("paused", false));

        Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
        try {
            Context loop = vertx.getOrCreateContext();
            HttpClientOptions http = new HttpClientOptions();
            WebSocketClientOptions bridge = BridgeWorker.options();
            caCert.map(file -> new PemTrustOptions()
                            .addCertPath(file.toAbsolutePath().toString()))
                    .ifPresent(trust -> {
                        http.setTrustOptions(trust);
                        bridge.setTrustOptions(trust);
                    });
            Workload workload = new Workload(
                    vertx.createHttpClient(http, new PoolOptions().setHttp1MaxSize(connections())), admin.node(), load);
            result(Futures.inTurns(
                    IntStream.range(0, load.customers()).boxed().toList(),
                    SEEDS_AT_ONCE,
                    customer -> workload.put(customer).map(true)));
            WebSocketClient sockets = vertx.createWebSocketClient(bridge);
            result(BridgeWorker.attach(sockets, vertx, workerNode, load.name(), 1000, workload::delivered));
            result(workload.firstTask());
            Result result = drive(loop, workload, warmUp);
            sockets.close().await();
            return result;
        } finally {
            vertx.close().await();
        }
    }

    /** Enough for answers of 100 ms. With more, one slow moment opens them all, and their TLS handshakes stall the run. */
    private int connections() {
        return Math.max(SEEDS_AT_ONCE, load.rate() / 10);
    }

    private void refuseIfAnothers(String kind, Target target) {
        try {
            String owner = admin.get(target).path("owner").asText();
            if (!owner.equals(OWNER)) {
                throw Problems.conflict("the " + kind + " " + load.name() + " belongs to " + Problems.quote(owner)
                        + "; choose another with --name");
            }
        } catch (TiffinException e) {
            if (e.status() != 404) {
                throw e;
            }
        }
    }

    private Result drive(Context loop, Workload workload, Duration warmUp) {
        long first = System.nanoTime();
        Instant started = Instant.now().plus(warmUp).truncatedTo(ChronoUnit.MILLIS);
        Map<Workload.Kind, Recording> recordings = new EnumMap<>(Workload.Kind.class);
        for (Workload.Kind kind : Workload.Kind.values()) {
            recordings.put(kind, new Recording(first + warmUp.toNanos(), load.duration()));
        }
        Semaphore room = new Semaphore(MAX_OPEN);
        long calls = warmUp.plus(load.duration()).toMillis() * load.rate() / 1000;
        for (long number = 0; number < calls; number++) {
            long due = first + number * 1_000_000_000 / load.rate();
            Workload.Kind kind = Workload.kindOf(number);
            Recording recording = requireNonNull(recordings.get(kind));
            while (due - System.nanoTime() > 0) {
                LockSupport.parkNanos(due - System.nanoTime());
            }
            if (room.tryAcquire()) {
                loop.runOnContext(
                        now -> Futures.attempt(() -> workload.call(kind)).onComplete(outcome -> {
                            recording.add(due, outcome);
                            room.release();
                        }));
            } else {
                recording.add(due, Future.failedFuture(MAX_OPEN + " calls were unanswered"));
            }
        }
        // Every call has a deadline.
        room.acquireUninterruptibly(MAX_OPEN);
        Map<String, Result.Figures> figures = new LinkedHashMap<>();
        recordings.forEach((kind, recording) -> figures.put(kind.name().toLowerCase(Locale.ROOT), recording.figures()));
        return new Result(Result.FORMAT, started, load, figures, List.of());
    }

    private static void result(Future<?> step) {
        try {
            step.toCompletionStage().toCompletableFuture().join();
        } catch (CompletionException e) {
            throw Problems.unavailable("cannot prepare the run: " + Problems.describe(e), e);
        }
    }
}
