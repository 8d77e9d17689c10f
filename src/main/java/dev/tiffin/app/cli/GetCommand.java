package dev.tiffin.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "get",
        description = "Read a customer's documents.",
        footer = {"", "Examples:", "  tiffin get 42", "  tiffin get 42 --namespace prefs,orders --json"})
public final class GetCommand implements Runnable {

    @Parameters(paramLabel = "CUSTOMER", description = "The customer's id. Put -- before one that starts with '-'.")
    private String customer;

    @Option(names = "--namespace", split = ",", paramLabel = "NS", description = "Only these. Default: all.")
    private @Nullable List<String> namespaces;

    @Option(names = "--consistent", description = "Read the store itself, never a cache or the fallback copy.")
    private boolean consistent;

    @Mixin
    private Shell shell;

    @Override
    public void run() {
        Target target = Target.of("/v1/customers/*/metadata", customer)
                .with("namespaces", namespaces == null ? null : String.join(",", namespaces))
                .flag("consistent", consistent);
        Caller.Answer answer = shell.node().send("GET", target, new byte[0], Map.of());
        JsonNode documents = answer.json().path("namespaces");
        if (documents.isEmpty()) {
            // A read of all namespaces leaves out those that are closed to the token.
            boolean partial =
                    namespaces == null && shell.node().node().authorization().isPresent();
            String where = namespaces == null ? "" : " in " + String.join(" or ", namespaces);
            shell.say(
                    answer.json(),
                    "Customer " + customer + " has no documents" + (partial ? " that this token may read" : where)
                            + ".");
        } else {
            shell.show(answer.json(), table(documents)::print);
        }
        answer.headers()
                .firstValue("Tiffin-Source")
                .filter(source -> source.equals("stale") || source.equals("fallback"))
                .ifPresent(source ->
                        shell.note("this did not come from the store, and may be old (source: " + source + ")"));
    }

    private static Table table(JsonNode documents) {
        Table table = new Table();
        table.add(List.of("NAMESPACE", "VERSION", "UPDATED_AT", "DATA"));
        for (Map.Entry<String, JsonNode> entry : documents.properties()) {
            JsonNode document = entry.getValue();
            table.add(List.of(
                    Terminal.plain(entry.getKey()),
                    Terminal.value(document.path("version")),
                    Terminal.value(document.path("updated_at")),
                    Terminal.json(document.path("data"))));
        }
        return table;
    }
}
