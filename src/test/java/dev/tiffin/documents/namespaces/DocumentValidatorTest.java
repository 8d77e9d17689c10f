package dev.tiffin.documents.namespaces;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.documents.model.Namespace;
import dev.tiffin.platform.json.Json;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DocumentValidatorTest {
    private static final JsonNode RUNAWAY = Json.parse('"' + "a".repeat(60) + "!\"");

    private final Vertx vertx = Vertx.vertx();
    private final SchemaExecutor executor = new SchemaExecutor(vertx, Duration.ofMinutes(1));
    private final DocumentValidator validator = new DocumentValidator(executor, new SimpleMeterRegistry());
    private final CompletableFuture<Void> gate = new CompletableFuture<>();

    @AfterEach
    void stop() {
        gate.complete(null);
        executor.close();
        vertx.close().await();
    }

    private static Namespace namespace(String name) {
        return new NamespaceDefinition(
                        "a", Json.parse("{\"pattern\":\"^(.*a){30}$\"}"), null, "none", List.of(), null, null)
                .toNamespace(name, 1, 1);
    }

    @Test
    void aCostlyDocumentLeavesItsCallersThreadAndHoldsUpOnlyItsNamespace() {
        JsonNode good = Json.parse("1");
        validator.validate(namespace("slow"), List.of(good)).await();
        executor.run("slow", gate::join);

        Future<List<Optional<TiffinException>>> refusals =
                validator.validate(namespace("slow"), List.of(good, RUNAWAY, good));
        assertThat(validator.validate(namespace("other"), List.of(good)).await())
                .containsExactly(Optional.empty());
        assertThat(refusals.isComplete()).isFalse();

        gate.complete(null);
        assertThat(refusals.await().stream().map(refusal -> refusal.map(TiffinException::status)))
                .containsExactly(Optional.empty(), Optional.of(422), Optional.empty());
    }

    @Test
    void aNamespaceWithTooMuchWaitingIsRefusedAtOnce() {
        executor.run("slow", gate::join);
        List<Future<Integer>> jobs = IntStream.range(0, 1001)
                .mapToObj(i -> executor.run("slow", () -> i))
                .toList();
        assertThat(jobs.get(1000).cause())
                .isInstanceOfSatisfying(
                        TiffinException.class, e -> assertThat(e.status()).isEqualTo(429));
        gate.complete(null);
        assertThat(jobs.get(999).await()).isEqualTo(999);
    }
}
