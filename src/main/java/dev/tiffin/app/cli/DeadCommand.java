package dev.tiffin.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.wire.Json;
import dev.tiffin.wire.Problems;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "dead",
        description = "List, inspect, redrive and discard a queue's dead letters.",
        footer = {
            "",
            "Examples:",
            "  tiffin dead list orders",
            "  tiffin dead redrive orders --name send-receipt",
            "  tiffin dead discard orders order-1001 order-1002"
        })
public final class DeadCommand {

    /** Which dead letters a command acts on. */
    static final class Choice {
        @Mixin
        private OnQueue queue;

        @Parameters(index = "1..*", paramLabel = "ID", description = "These tasks.")
        private List<String> ids = new ArrayList<>();

        @Option(names = "--name", paramLabel = "NAME", description = "All the tasks with this name.")
        private @Nullable String name;

        @Option(names = "--all", description = "All the queue's dead letters.")
        private boolean all;

        ObjectNode json(Shell shell) {
            ObjectNode choice = Json.object();
            Inputs.put(choice, "ids", ids.isEmpty() ? null : ids);
            Inputs.put(choice, "name", name);
            Inputs.put(choice, "all", all ? true : null);
            if (choice.size() != 1) {
                throw shell.misuse("give exactly one of task ids, --name and --all");
            }
            return choice;
        }
    }

    @Command(
            name = "list",
            description = "List dead letters with their errors. --json adds their payloads.",
            footer = {"", "Example:", "  tiffin dead list orders --name send-receipt"})
    void list(
            @Mixin OnQueue queue,
            @Option(names = "--name", paramLabel = "NAME", description = "Only the tasks with this name.") @Nullable
                    String name,
            @Option(names = "--limit", paramLabel = "N", defaultValue = "100", description = "Default: 100.") int limit,
            @Mixin Shell shell) {
        Target target = queue.target("/dead").with("name", name);
        shell.list(target, limit, "There are no dead letters.", "id", "name", "key", "attempts", "error");
    }

    @Command(
            name = "get",
            description = "Show a dead letter whole. An id that died more than once has several.",
            footer = {"", "Example:", "  tiffin dead get orders order-1001"})
    void get(
            @Mixin OnQueue queue,
            @Parameters(index = "1", paramLabel = "ID", description = "An id from 'dead list'.") String id,
            @Mixin Shell shell) {
        List<JsonNode> letters = new ArrayList<>();
        shell.node().list(queue.target("/dead"), Long.MAX_VALUE, letter -> {
            if (letter.path("id").asText().equals(id)) {
                letters.add(letter);
            }
        });
        if (letters.isEmpty()) {
            throw Problems.unknown("queue " + queue.name + " has no dead letter " + Problems.quote(id));
        }
        shell.items(
                letters,
                "",
                out -> letters.forEach(letter -> {
                    Table.fields(letter).print(out);
                    out.println();
                }));
    }

    @Command(
            name = "redrive",
            description = "Run dead letters again, from attempt 1.",
            footer = {"", "Example:", "  tiffin dead redrive orders --all"})
    void redrive(@Mixin Choice choice, @Mixin Shell shell) {
        act(choice.queue.target("/dead/redrive"), choice, "Redrove", shell);
    }

    @Command(
            name = "discard",
            description = "Delete dead letters for good.",
            footer = {"", "Example:", "  tiffin dead discard orders order-1001 order-1002"})
    void discard(@Mixin Choice choice, @Mixin Shell shell) {
        act(choice.queue.target("/dead/discard"), choice, "Discarded", shell);
    }

    private static void act(Target target, Choice choice, String verb, Shell shell) {
        ObjectNode body = choice.json(shell);
        long count = 0;
        JsonNode reply;
        // A node does as many as it has time for.
        do {
            reply = shell.node().send("POST", target, body);
            count += reply.path("count").asLong();
            // Without it, the next call would take the tasks that were redriven and have died again.
            Inputs.put(body, "before", reply.path("before").textValue());
        } while (reply.path("more").asBoolean());
        if (count == 0 && !choice.ids.isEmpty()) {
            throw Problems.unknown("there is no dead letter with the id "
                    + String.join(
                            " or ", choice.ids.stream().map(Problems::quote).toList()));
        }
        shell.say(
                Json.object().put("count", count),
                verb + " " + count + (count == 1 ? " dead letter." : " dead letters."));
    }
}
