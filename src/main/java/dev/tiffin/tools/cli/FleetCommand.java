package dev.tiffin.tools.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.platform.json.Json;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "fleet",
        description = "See the nodes, the Kafka clusters and every queue's workers.",
        footer = {"", "Examples:", "  tiffin fleet nodes", "  tiffin fleet clusters --json"})
public final class FleetCommand {
    @Command(
            name = "nodes",
            description = "List the nodes that are alive, with the cause of any fault.",
            footer = {"", "Example:", "  tiffin fleet nodes"})
    void nodes(@Mixin CommandIo io) {
        List<JsonNode> nodes = new ArrayList<>();
        io.node().list(RequestPath.of("/v1/nodes"), Long.MAX_VALUE, nodes::add);
        io.items(nodes, "No node is alive.", out -> {
            TextTable.of(nodes, List.of("id", "status", "roles", "version", "generation", "started_at"))
                    .print(out);
            for (JsonNode node : nodes) {
                node.path("faults")
                        .forEachEntry((part, cause) -> out.println(TerminalText.plain(
                                "On " + node.path("id").asText() + ", " + part + " is down: " + cause.asText())));
            }
        });
    }

    @Command(
            name = "health",
            description = "Show whether one node can reach what it depends on.",
            footer = {"", "Example:", "  tiffin fleet health --url http://127.0.0.1:8081"})
    void health(@Mixin CommandIo io) {
        JsonNode reply = io.node().get(RequestPath.of("/health/ready"));
        List<JsonNode> parts = new ArrayList<>();
        parts.add(Json.object().put("part", "node").set("status", reply.path("status")));
        reply.path("checks")
                .forEachEntry((part, check) ->
                        parts.add(Json.object().put("part", part).setAll((ObjectNode) check)));
        io.show(reply, TextTable.of(parts, List.of("part", "status", "detail"))::print);
    }

    @Command(
            name = "clusters",
            description = "List the Kafka clusters, and the tasks that each still holds.",
            footer = {"", "Example:", "  tiffin fleet clusters"})
    void clusters(@Mixin CommandIo io) {
        io.list(
                RequestPath.of("/v1/clusters"),
                "There are no clusters.",
                "name",
                "status",
                "backlog",
                "delayed",
                "drained",
                "submitting");
    }

    @Command(
            name = "workers",
            description = "List the workers of every queue.",
            footer = {"", "Example:", "  tiffin fleet workers"})
    void workers(@Mixin CommandIo io) {
        List<JsonNode> workers = new ArrayList<>();
        io.node().list(RequestPath.of("/v1/queues"), Long.MAX_VALUE, queue -> {
            String name = queue.path("name").asText();
            if (queue.at("/stats/workers").asInt(-1) != 0) {
                io.node()
                        .list(
                                RequestPath.of("/v1/queues/*/workers", name),
                                Long.MAX_VALUE,
                                worker -> workers.add(
                                        Json.object().put("queue", name).setAll((ObjectNode) worker)));
            }
        });
        io.items(workers, "No worker is attached.");
    }
}
