package dev.tiffin.metadata.http;

import dev.tiffin.access.Identity;
import dev.tiffin.metadata.CachedReads;
import dev.tiffin.metadata.CustomerAccess;
import dev.tiffin.metadata.Found;
import dev.tiffin.metadata.core.Precondition;
import dev.tiffin.metadata.core.View;
import dev.tiffin.web.RequestTimers;
import dev.tiffin.web.Site;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.netty.buffer.Unpooled;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.internal.buffer.BufferInternal;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Answers the plain read of a cached customer ahead of the router. Whatever it leaves, the router answers alike. */
public final class CacheHits implements Site.FastPath {
    private static final String PREFIX = "/v1/customers/";
    private static final String SUFFIX = "/metadata";
    private static final CharSequence JSON = HttpHeaders.createOptimized("application/json");
    private static final CharSequence SOURCE = HttpHeaders.createOptimized(ReadRoutes.SOURCE);
    private static final CharSequence CACHE = HttpHeaders.createOptimized(Found.Source.CACHE.word());

    private final CachedReads reads;
    private final CustomerAccess access;
    private final Timer sent;
    private final Timer unmodified;

    public CacheHits(CachedReads reads, MeterRegistry meters) {
        this.reads = reads;
        this.access = reads.access();
        this.sent = RequestTimers.of(meters, HttpMethod.GET, ReadRoutes.ALL, 200);
        this.unmodified = RequestTimers.of(meters, HttpMethod.GET, ReadRoutes.ALL, 304);
    }

    @Override
    public boolean take(HttpServerRequest request, Identity caller) {
        String customerId = request.method().equals(HttpMethod.GET) ? plainCustomer(request.uri()) : null;
        if (customerId == null || !CustomerAccess.readsSome(caller, customerId)) {
            return false;
        }
        long start = System.nanoTime();
        View whole = reads.hit(customerId);
        if (whole == null) {
            return false;
        }
        View view = access.narrow(caller, whole);
        HttpServerResponse response = request.response();
        response.headers().add(HttpHeaders.ETAG, view.etag()).add(SOURCE, CACHE);
        boolean known = request.headers().contains(HttpHeaders.IF_NONE_MATCH)
                && Precondition.listsWeakly(
                        String.join(",", request.headers().getAll(HttpHeaders.IF_NONE_MATCH)), view.etag());
        if (known) {
            response.setStatusCode(304).end();
        } else {
            response.headers().add(HttpHeaders.CONTENT_TYPE, JSON);
            // The public factory would copy the bytes.
            response.end(BufferInternal.buffer(Unpooled.wrappedBuffer(view.json())));
        }
        (known ? unmodified : sent).record(System.nanoTime() - start, TimeUnit.NANOSECONDS);
        return true;
    }

    /** The id in a read of all namespaces, if it needs no decoding. */
    private static @Nullable String plainCustomer(String uri) {
        int end = uri.length() - SUFFIX.length();
        if (end <= PREFIX.length() || !uri.startsWith(PREFIX) || !uri.endsWith(SUFFIX)) {
            return null;
        }
        for (int i = PREFIX.length(); i < end; i++) {
            char c = uri.charAt(i);
            if (c <= ' ' || c > '~' || c == '%' || c == '/' || c == '?' || c == '#') {
                return null;
            }
        }
        return uri.substring(PREFIX.length(), end);
    }
}
