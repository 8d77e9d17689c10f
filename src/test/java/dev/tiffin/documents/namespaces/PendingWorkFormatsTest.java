package dev.tiffin.documents.namespaces;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.Debounce;
import dev.tiffin.documents.namespaces.NamespaceRemover.RemovalLease;
import dev.tiffin.platform.json.Json;
import java.time.Duration;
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
    void aDeferredBatchKeepsItsDebounceWithAKeyForEachCustomer() {
        JsonNode stored = Json.parse("""
                {"format":1,"namespace":"prefs","queue":"hooks","name":"seen","debounce":{"wait":"2s","max_wait":"1m"},
                "payloads":[{"customer_id":"42","version":3},{"customer_id":"42","version":2},{"customer_id":"7","version":1}]}""");
        OnChangeBatch batch = OnChangeBatch.read(stored).orElseThrow();
        List<Debounce> debounces = batch.tasks(true).stream()
                .map(task -> task.debounce().orElseThrow())
                .toList();

        assertThat(batch.asDeferredTask().payload()).isEqualTo(stored);
        assertThat(debounces.get(0))
                .isEqualTo(Debounce.of(debounces.get(1).key(), Duration.ofSeconds(2))
                        .withMaxWait(Duration.ofMinutes(1)))
                .isNotEqualTo(debounces.get(2));
        assertThat(batch.tasks(true))
                .map(task -> task.headers().get(Debounce.RANK_HEADER))
                .containsExactly("3", "2", "1");
        assertThat(batch.tasks(false)).allMatch(task -> task.debounce().isEmpty());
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
