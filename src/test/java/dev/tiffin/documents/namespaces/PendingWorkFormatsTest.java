package dev.tiffin.documents.namespaces;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.documents.namespaces.NamespaceRemover.RemovalLease;
import dev.tiffin.platform.json.Json;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The fixed bytes of work that may be waiting when a node is upgraded. */
class PendingWorkFormatsTest {
    @Test
    void aDeferredBatchOfFormatOneStaysReadable() {
        JsonNode stored = Json.parse("""
                {"format":1,"namespace":"prefs","queue":"hooks","name":"seen","payloads":[{"customer_id":"42"}]}""");
        OnChangeBatch batch = new OnChangeBatch(
                1, "prefs", "hooks", "seen", null, List.of(Json.object().put("customer_id", "42")));

        assertThat(OnChangeBatch.read(stored)).contains(batch);
        assertThat(batch.asDeferredTask().payload()).isEqualTo(stored);
        assertThat(List.of(OnChangeBatch.DEFERRED.queue(), OnChangeBatch.DEFERRED.name()))
                .containsExactly("tiffin.on-change", "notify");
    }

    @Test
    void aNewerBatchMayHaveAnyShape() {
        assertThat(OnChangeBatch.read(Json.parse("{\"format\":2,\"queue\":[]}")))
                .isEmpty();
    }

    @Test
    void aRemovalLeaseOfFormatOneStaysReadable() {
        byte[] stored = """
                {"format":1,"node":"a","until":"2026-01-31T09:30:15Z","cursor":"c7"}""".getBytes(UTF_8);
        RemovalLease progress = RemovalLease.of("a", Instant.parse("2026-01-31T09:30:00Z"), "c7");

        assertThat(Json.read(stored, RemovalLease.class)).isEqualTo(progress);
        assertThat(Json.bytes(progress)).isEqualTo(stored);
    }
}
