package dev.tiffin.metadata.namespaces;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.wire.Json;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The fixed bytes of work that may be waiting when a node is upgraded. */
class WaitingWorkTest {
    @Test
    void aNoticeOfFormatOneStaysReadable() {
        JsonNode stored = Json.parse("""
                {"format":1,"namespace":"prefs","queue":"hooks","name":"seen","payloads":[{"customer_id":"42"}]}""");
        Notices notices =
                new Notices(1, "prefs", "hooks", "seen", List.of(Json.object().put("customer_id", "42")));

        assertThat(Notices.read(stored)).contains(notices);
        assertThat(notices.waiting().payload()).isEqualTo(stored);
        assertThat(List.of(Notices.WAITING.queue(), Notices.WAITING.name()))
                .containsExactly("tiffin.on-change", "notify");
    }

    @Test
    void aNewerNoticeMayHaveAnyShape() {
        assertThat(Notices.read(Json.parse("{\"format\":2,\"queue\":[]}"))).isEmpty();
    }

    @Test
    void aRemovalsProgressOfFormatOneStaysReadable() {
        byte[] stored = """
                {"format":1,"node":"a","until":"2026-01-31T09:30:15Z","cursor":"c7"}""".getBytes(UTF_8);
        Progress progress = Progress.leased("a", Instant.parse("2026-01-31T09:30:00Z"), "c7");

        assertThat(Progress.read(stored)).isEqualTo(progress);
        assertThat(Json.bytes(progress)).isEqualTo(stored);
    }
}
