package dev.tiffin.web;

import dev.tiffin.api.TiffinException;
import dev.tiffin.bus.Futures;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.math.BigInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** Collects request bodies, bounded in size, in time and in the memory that all of a node's requests hold together. */
final class Bodies {
    private static final int STALL_MS = 30_000;
    private static final int REQUESTS_AT_THE_LIMIT = 4;

    private final Vertx vertx;
    private final int limit;
    private final AtomicLong held = new AtomicLong();

    Bodies(Vertx vertx, int limit) {
        this.vertx = vertx;
        this.limit = limit;
    }

    /** The body counts against the node's bound until what {@code use} returns has completed. */
    <T> Future<T> read(HttpServerRequest request, Function<byte[], Future<T>> use) {
        if (request.isEnded() || !hasBody(request)) {
            return Futures.attempt(() -> use.apply(new byte[0]));
        }
        String declared = request.getHeader(HttpHeaders.CONTENT_LENGTH);
        if (declared != null && new BigInteger(declared.strip()).compareTo(BigInteger.valueOf(limit)) > 0) {
            return Future.failedFuture(tooLarge());
        }
        if ("100-continue".equalsIgnoreCase(request.getHeader(HttpHeaders.EXPECT))) {
            request.response().writeContinue();
        }
        Buffer body = Buffer.buffer();
        Promise<byte[]> whole = Promise.promise();
        long timer = vertx.setTimer(
                STALL_MS,
                id -> whole.tryFail(
                        new TiffinException(408, "the body did not arrive within " + STALL_MS / 1000 + "s")));
        request.exceptionHandler(failure ->
                        whole.tryFail(Problems.malformed("the body was cut short: " + Problems.describe(failure))))
                .endHandler(end -> whole.tryComplete(body.getBytes()))
                .handler(chunk -> {
                    if (whole.future().isComplete()) {
                        return;
                    }
                    body.appendBuffer(chunk);
                    long total = held.addAndGet(chunk.length());
                    if (body.length() > limit) {
                        whole.fail(tooLarge());
                    } else if (total > Math.max(64L << 20, (long) REQUESTS_AT_THE_LIMIT * limit)) {
                        whole.fail(Problems.full("this node is holding too many large requests"));
                    }
                });
        return whole.future()
                .andThen(arrived -> vertx.cancelTimer(timer))
                .compose(use)
                .andThen(answered -> held.addAndGet(-body.length()));
    }

    private static boolean hasBody(HttpServerRequest request) {
        return request.headers().contains(HttpHeaders.CONTENT_LENGTH)
                || request.headers().contains(HttpHeaders.TRANSFER_ENCODING);
    }

    private TiffinException tooLarge() {
        return Problems.tooLarge("the request is larger than the limit of " + limit + " bytes");
    }
}
