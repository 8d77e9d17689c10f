package dev.tiffin.web.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.access.Callers;
import dev.tiffin.access.Digest;
import dev.tiffin.access.Grants;
import dev.tiffin.access.Identity;
import dev.tiffin.wire.Json;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** How long a socket may stay, with time moved by hand. */
class SocketCallersTest {
    private static final Vertx VERTX = Vertx.vertx();
    private static final String NO_TOKEN = "this socket has shown no valid token for 20s";
    private static final long HOUR = 3_600_000;

    private final long before = System.currentTimeMillis();
    private final Callers callers = new Callers(
            Map.of(Digest.of("lasting"), reader(Long.MAX_VALUE), Digest.of("passing"), reader(before + HOUR)), null);
    private final SocketCallers socket = new SocketCallers(VERTX, callers, null, null);
    private final long opened = System.currentTimeMillis();

    @AfterAll
    static void stop() {
        VERTX.close().await();
    }

    @Test
    void withoutAValidTokenItHasTwentySeconds() {
        socket.notice(frame("wrong"));
        assertThat(socket.of(frame("wrong")).failed()).isTrue();

        assertThat(socket.review(before + 20_000)).isEmpty();
        assertThat(socket.review(opened + 20_001)).contains(NO_TOKEN);
    }

    @Test
    void aCallsTokenKeepsItUntilTwentySecondsAfterThatExpires() {
        assertThat(socket.of(frame("passing")).succeeded()).isTrue();

        assertThat(socket.review(before + HOUR + 20_000)).isEmpty();
        assertThat(socket.review(before + HOUR + 20_001)).contains(NO_TOKEN);
    }

    @Test
    void aTokenOnAPingOrInTheHandshakeKeepsItAndANodeWithoutAuthAsksForNone() {
        socket.notice(frame("lasting"));

        assertThat(List.of(
                        socket,
                        new SocketCallers(VERTX, callers, "Bearer lasting", reader(Long.MAX_VALUE)),
                        new SocketCallers(VERTX, Callers.TRUSTED, null, null)))
                .allSatisfy(
                        kept -> assertThat(kept.review(opened + 1000 * HOUR)).isEmpty());
    }

    private static Identity reader(long expiresMillis) {
        return new Identity("reader", Grants.of(List.of("ops:read")), null, expiresMillis);
    }

    private static JsonNode frame(String token) {
        return Json.object().set("headers", Json.object().put("authorization", "Bearer " + token));
    }
}
