package dev.tiffin.tools.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "namespace",
        description = "Manage the namespaces of customers' documents.",
        subcommands = NamespaceCommand.Put.class,
        footer = {"", "Example:", "  tiffin namespace put prefs --owner growth --schema examples/prefs.schema.json"})
public final class NamespaceCommand {
    private static final String ONE = "/v1/namespaces/*";

    @Command(
            name = "put",
            description = "Create a namespace, or replace its whole definition.",
            footer = {
                "",
                "Example:",
                "  tiffin namespace put orders --owner checkout --schema orders.schema.json \\",
                "      --on-change loyalty:review --debounce-wait 5s"
            })
    static final class Put implements Runnable {

        @Parameters(paramLabel = "NS", description = "The namespace.")
        private String name;

        @Option(names = "--owner", required = true, paramLabel = "TEAM", description = "Who answers for it.")
        private String owner;

        @Option(names = "--schema", required = true, paramLabel = "FILE", description = "A JSON Schema, or -.")
        private Path schema;

        @Option(names = "--ttl", paramLabel = "DURATION", description = "Documents expire this long after a write.")
        private @Nullable String ttl;

        @Option(names = "--history", paramLabel = "DURATION", description = "Keep every replaced version this long.")
        private @Nullable String history;

        @Option(
                names = "--max-cleared",
                paramLabel = "SHARE",
                description =
                        "Hold an import that would clear a field in more than this share of its documents, such as 0.2.")
        private @Nullable BigDecimal maxCleared;

        @Option(
                names = "--self-access",
                paramLabel = "ACCESS",
                description = "What customers may do with their own document: none (the default), read or write.")
        private @Nullable String selfAccess;

        @ArgGroup(exclusive = false, multiplicity = "0..*")
        private List<OnChangeOptions> subscriptions = new ArrayList<>();

        @Option(names = "--force", description = "Take a schema that could refuse stored documents.")
        private boolean force;

        @Option(names = "--dry-run", description = "Check the definition, and change nothing.")
        private boolean dryRun;

        @Mixin
        private CommandIo io;

        @Override
        public void run() {
            ObjectNode body = Json.object().put("owner", owner);
            CommandInput.put(body, "ttl", ttl);
            CommandInput.put(body, "history", history);
            CommandInput.put(body, "max_cleared", maxCleared);
            CommandInput.put(body, "self_access", selfAccess);
            subscriptions.forEach(each -> body.withArrayProperty("on_change").add(each.json(io)));
            body.set("schema", CommandInput.json(schema));
            RequestPath namespace = RequestPath.of(ONE, name);
            ConditionalPut put = ConditionalPut.send(
                    io.node(), namespace, namespace.flag("force", force).flag("dry_run", dryRun), before -> body);
            JsonNode reply = put.reply();
            noteDropped(put.before(), body);
            body.path("on_change").findValuesAsText("queue").forEach(this::noteIfMissing);
            io.printResult(
                    reply,
                    "Namespace " + name + (dryRun ? " would be" : " is") + " at version " + reply.path("version")
                            + ".");
        }

        private void noteDropped(JsonNode before, JsonNode body) {
            for (String field : List.of("ttl", "history", "max_cleared", "self_access")) {
                String old = before.path(field).asText("none");
                if (!old.equals("none") && !body.has(field)) {
                    io.printNote("this drops --" + field.replace('_', '-') + " " + old);
                }
            }
            for (JsonNode old : before.path("on_change")) {
                Optional<JsonNode> kept = body.path("on_change")
                        .valueStream()
                        .filter(entry -> taskOf(entry).equals(taskOf(old)))
                        .findFirst();
                if (kept.isEmpty()) {
                    io.printNote("this drops --on-change " + taskOf(old));
                } else if (old.hasNonNull("debounce") && !kept.get().has("debounce")) {
                    io.printNote("this drops the --debounce-wait of " + taskOf(old));
                }
            }
        }

        private static String taskOf(JsonNode onChange) {
            return onChange.path("queue").asText() + ":" + onChange.path("name").asText();
        }

        private void noteIfMissing(String queue) {
            try {
                if (io.node().find(RequestPath.of("/v1/queues/*", queue)).isEmpty()) {
                    io.printNote("there is no queue " + Problems.quote(queue) + "; changes wait until it is created");
                }
            } catch (TiffinException unseen) {
                // The token need not cover the queue, and the namespace is stored.
            }
        }
    }

    @Command(
            name = "get",
            description = "Show a namespace and its schema.",
            footer = {"", "Example:", "  tiffin namespace get prefs --schema-version 1"})
    void get(
            @Parameters(paramLabel = "NS", description = "The namespace.") String name,
            @Option(names = "--schema-version", paramLabel = "N", description = "Show only this version's schema.")
                    @Nullable
                    Integer version,
            @Mixin CommandIo io) {
        io.describe(
                version == null
                        ? RequestPath.of(ONE, name)
                        : RequestPath.of(ONE + "/versions/*", name, version.toString()));
    }

    @Command(
            name = "list",
            description = "List the namespaces.",
            footer = {"", "Example:", "  tiffin namespace list --json"})
    void list(@Mixin CommandIo io) {
        io.list(
                RequestPath.of("/v1/namespaces"),
                "There are no namespaces.",
                "name",
                "owner",
                "version",
                "ttl",
                "state");
    }

    @Command(
            name = "delete",
            description = "Delete a namespace and every document in it.",
            footer = {"", "Example:", "  tiffin namespace delete prefs"})
    void delete(@Parameters(paramLabel = "NS", description = "The namespace.") String name, @Mixin CommandIo io) {
        io.printResult(
                io.node().send("DELETE", RequestPath.of(ONE, name), null),
                "Namespace " + name + " is deleted. Its documents are hidden, and are being removed.");
    }
}
