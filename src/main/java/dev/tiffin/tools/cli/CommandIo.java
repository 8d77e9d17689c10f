package dev.tiffin.tools.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.platform.json.Json;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The mixin through which a command calls its node and shows the reply: to a person, or as JSON to a script. */
final class CommandIo {

    @Mixin
    private NodeAddressOptions remote;

    @Option(names = "--json", description = "Print the node's reply as one line of JSON.")
    private boolean json;

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    private @Nullable NodeHttpClient client;

    NodeHttpClient node() {
        if (client == null) {
            client = remote.caller();
        }
        return client;
    }

    /** Confirms a change in one sentence. */
    void printResult(JsonNode reply, String sentence) {
        show(reply, out -> out.println(TerminalText.plain(sentence)));
    }

    /** Fetches one object and shows its fields. */
    void describe(RequestPath path) {
        JsonNode reply = node().get(path);
        show(reply, TextTable.fields(reply)::print);
    }

    /** Fetches a whole list and shows these columns of it, or with none named, every field. */
    void list(RequestPath path, String whenEmpty, String... columns) {
        list(path, Long.MAX_VALUE, whenEmpty, columns);
    }

    void list(RequestPath path, long limit, String whenEmpty, String... columns) {
        list(List.of(path), limit, whenEmpty, columns);
    }

    /** Shows several lists as one. */
    void list(List<RequestPath> paths, long limit, String whenEmpty, String... columns) {
        if (limit < 1) {
            throw usageError("--limit must be at least 1");
        }
        List<JsonNode> items = new ArrayList<>();
        boolean more = false;
        for (RequestPath path : paths) {
            more = more || node().list(path, limit - items.size(), items::add);
        }
        items(items, whenEmpty, columns);
        if (more) {
            printNote("these are the first " + limit + "; raise --limit to see more");
        }
    }

    void items(List<JsonNode> items, String whenEmpty, String... columns) {
        Set<String> shown = new LinkedHashSet<>(List.of(columns));
        if (shown.isEmpty()) {
            items.forEach(item -> item.fieldNames().forEachRemaining(shown::add));
        }
        items(items, whenEmpty, TextTable.of(items, List.copyOf(shown))::print);
    }

    void items(List<JsonNode> items, String whenEmpty, Consumer<PrintWriter> forPeople) {
        JsonNode reply = Json.object().set("items", Json.array().addAll(items));
        if (items.isEmpty()) {
            printResult(reply, whenEmpty);
        } else {
            show(reply, forPeople);
        }
    }

    void show(JsonNode reply, Consumer<PrintWriter> forPeople) {
        PrintWriter out = command.commandLine().getOut();
        if (json) {
            out.println(reply.isMissingNode() ? "{}" : TerminalText.json(reply));
        } else {
            forPeople.accept(out);
        }
        out.flush();
    }

    /** Goes to the standard error, so that it stays out of a script's input. */
    void printNote(String text) {
        err().println("tiffin: " + TerminalText.plain(text));
    }

    PrintWriter err() {
        return command.commandLine().getErr();
    }

    /** What a suggested command needs in order to reach the same node: nothing, or options that start with a space. */
    String addressArguments() {
        return Stream.of("--url", "--ca-cert")
                .map(name -> command.commandLine().getParseResult().matchedOption(name))
                .filter(Objects::nonNull)
                .map(option -> " " + option.longestName() + " " + shellWord(option.getValue()))
                .collect(Collectors.joining());
    }

    private static String shellWord(String text) {
        return text.matches("[\\w:/.-]+")
                ? text
                : "'" + TerminalText.plain(text).replace("'", "'\\''") + "'";
    }

    ParameterException usageError(String complaint) {
        return new ParameterException(command.commandLine(), complaint);
    }
}
