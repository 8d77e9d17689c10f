package dev.tiffin.tools.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "history",
        description = "List the versions of a customer's document, and who wrote each.",
        footer = {"", "Examples:", "  tiffin history 42 prefs", "  tiffin history 42 prefs --limit 500 --json"})
public final class HistoryCommand implements Runnable {
    @Parameters(
            index = "0",
            paramLabel = "CUSTOMER",
            description = "The customer's id. Put -- before one that starts with '-'.")
    private String customer;

    @Parameters(index = "1", paramLabel = "NS", description = "The namespace.")
    private String namespace;

    @Option(names = "--limit", paramLabel = "N", description = "Show the newest N. Default: 20.")
    private long limit = 20;

    @Mixin
    private CommandIo io;

    @Override
    public void run() {
        if (limit < 1) {
            throw io.usageError("--limit must be at least 1");
        }
        List<JsonNode> versions = new ArrayList<>();
        boolean more = io.node()
                .list(RequestPath.of("/v1/customers/*/metadata/*/history", customer, namespace), limit, versions::add);
        io.items(
                versions,
                "Customer " + customer + " has no history in " + namespace + ".",
                out -> table(versions).print(out));
        if (more) {
            io.printNote("these are the newest " + limit + "; raise --limit to see more");
        }
    }

    private static TextTable table(List<JsonNode> versions) {
        TextTable table = new TextTable();
        table.add(List.of("VERSION", "UPDATED_AT", "BY", "JOB", "DATA"));
        for (JsonNode version : versions) {
            table.add(List.of(
                    TerminalText.value(version.path("version")),
                    TerminalText.value(version.path("updated_at")),
                    TerminalText.value(version.path("by")),
                    (version.has("undo") ? "undo of " : "") + TerminalText.value(version.path("job")),
                    version.has("data") ? TerminalText.json(version.get("data")) : "(deleted)"));
        }
        return table;
    }
}
