package dev.tiffin.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tiffin.metadata.core.Namespace;
import dev.tiffin.metadata.core.View;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a read.
 *
 * @param ageSeconds how long ago the store held this, for a source that {@linkplain Source#degraded may be behind}
 */
public record Found(View view, Source source, long ageSeconds) {

    public enum Source {
        CACHE,
        STORE,
        STALE,
        FALLBACK;

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }

        public boolean degraded() {
            return this == STALE || this == FALLBACK;
        }
    }

    /** A missing copy is a customer with no documents. */
    static Found inCopy(String customerId, Optional<Fallback.Copy> found, Map<String, Namespace> live, Instant now) {
        Fallback.Copy copy = found.orElse(new Fallback.Copy(List.of(), now));
        return new Found(
                View.of(customerId, copy.documents(), live, now),
                Source.FALLBACK,
                Math.max(0, Duration.between(copy.asOf(), now).toSeconds()));
    }

    /** The reply for these namespaces, or for all, with its source inside, for where there are no headers. */
    public byte[] json(@Nullable Set<String> namespaces) {
        byte[] reply = view.only(namespaces).json();
        byte[] end = (",\"source\":\"" + source.word() + "\"" + (source.degraded() ? ",\"age\":" + ageSeconds : "")
                        + "}")
                .getBytes(UTF_8);
        return ByteBuffer.allocate(reply.length - 1 + end.length)
                .put(reply, 0, reply.length - 1)
                .put(end)
                .array();
    }
}
