package dev.tiffin.platform.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.platform.json.Json;
import dev.tiffin.testing.InputMutator;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestNode;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Seeded damage to the frames and bodies of each address, on a whole node. */
class BridgeFuzzIT {
    private static final JsonNode SOUND = Json.parse("""
            [["tiffin.tasks.submit", {"queue": "idle", "tasks": [
               {"name": "a", "payload": {"a": 1}, "id": "i", "key": "k", "headers": {"a": "b"}, "delay": "0s", "timeout": "1m"},
               {"name": "a", "payload_base64": "AA==", "run_at": "2020-01-01T00:00:00Z", "expires_at": "2100-01-01T00:00:00Z",
                "dedupe_key": "d", "max_attempts": 2}]}],
             ["tiffin.tasks.status", {"queue": "tracked", "id": "i", "wait": "1s"}],
             ["tiffin.tasks.cancel", {"queue": "tracked", "id": "i"}],
             ["tiffin.batches.open", {"id": "b", "then": {"queue": "idle", "name": "a", "delay": "1s"}, "timeout": "1h"}],
             ["tiffin.batches.close", {"id": "b", "tasks": 1}],
             ["tiffin.batches.status", {"id": "b"}],
             ["tiffin.metadata.lookup", {"customer_ids": [1, "2"], "namespaces": ["any"], "consistent": true}],
             ["tiffin.metadata.read", {"customer_id": 1, "namespaces": ["any"], "consistent": true}],
             ["tiffin.metadata.write", {"customer_id": 1, "namespace": "any", "op": "patch", "data": {"a": {"b": 1}}, "if_match": "*"}],
             ["tiffin.metadata.write", {"customer_id": 2, "namespace": "any", "op": "increment", "data": {"/a": 1}, "idempotency_key": "k"}],
             ["tiffin.workers.attach", {"queue": "empty", "address": "tiffin.worker.a", "credits": 1, "names": ["none"]}],
             ["tiffin.workers.settle", {"address": "tiffin.worker.a", "results": [
               {"delivery": "1", "outcome": "retry", "result": 1, "error": "e", "delay": "1s"}]}],
             ["tiffin.workers.detach", {"address": "tiffin.worker.a"}]]""");

    @Test
    void eachGetsAnAnswerOrARefusalThatNamesItsCause() throws Exception {
        Random random = new Random(1);
        Set<String> seen = new HashSet<>();
        try (TestNode node =
                TestDeployment.sqlite().with("limits.write_timeout", "30s").start()) {
            node.http()
                    .put("/v1/namespaces/any", "{\"owner\": \"a\", \"schema\": {}}")
                    .expect(200);
            node.http().put("/v1/customers/1/metadata/any", "{}").expect(200);
            for (String queue : List.of("idle", "empty")) {
                node.http()
                        .put("/v1/queues/" + queue, "{\"owner\": \"a\", \"partitions\": 1}")
                        .expect(200);
            }
            node.http()
                    .put("/v1/queues/tracked", "{\"owner\": \"a\", \"partitions\": 1, \"track\": true}")
                    .expect(200);
            node.http()
                    .post("/v1/queues/tracked/tasks", "{\"name\": \"a\", \"id\": \"i\"}")
                    .expect(202);
            node.http().delete("/v1/queues/tracked/tasks/i").expect(200);
            try (RawBridgeSocket socket = new RawBridgeSocket(node.node().url())) {
                socket.write("{\"type\": \"register\", \"address\": \"tiffin.worker.a\"}");
                for (int i = 0; i < 1000; i++) {
                    String address = SOUND.get(i % SOUND.size()).get(0).asText();
                    String body = damaged(random, SOUND.get(i % SOUND.size()).get(1));
                    JsonNode answer = socket.call(address, body);

                    int status = answer.path("failureCode").asInt(200);
                    assertThat(status).as("%s %s: %s", address, body, answer).isLessThan(500);
                    assertThat(answer.path("message").asText("none"))
                            .as(body)
                            .isNotBlank()
                            .doesNotContain("Exception", "java.");
                    seen.add(address + " " + status);
                }
            }
        }
        SOUND.forEach(call -> assertThat(seen)
                .contains(call.get(0).asText() + " 200", call.get(0).asText() + " 400"));
    }

    private static String damaged(Random random, JsonNode sound) {
        return random.nextInt(3) == 0
                ? new String(InputMutator.text(random, sound.toString()).getBytes(UTF_8), UTF_8)
                : new String(Json.bytes(InputMutator.json(random, sound)), UTF_8);
    }
}
