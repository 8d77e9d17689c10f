package dev.tiffin.tools.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.documents.model.ImportMode;
import dev.tiffin.imports.model.HoldReasons;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds what an import would do, and whether it would be held, and reports that. */
record ImportDryRun(ImportSender sender, CommandIo io) {

    /** Whether the job would be done without approval, with no rejected row. */
    boolean run(@Nullable Path rejects) {
        boolean snapshot = sender.mode() == ImportMode.SNAPSHOT;
        DryRunRejects rejected = new DryRunRejects();
        DryRunTotals totals = new DryRunTotals();
        Set<String> namespaces = sender.send(
                "Checking",
                path -> path.with("dry_run", true)
                        .with("job", snapshot ? sender.calls().job() : null),
                answer -> {
                    rejected.add(answer.path("rejects"));
                    totals.add(answer);
                });
        ObjectNode result = Json.object().put("rows", sender.source().rows()).put("rejected", rejected.count());
        if (totals.isComplete()) {
            Optional<String> reason = snapshot ? findAbsent(totals) : guardReason(namespaces, totals);
            totals.writeTo(result);
            result.put("held", reason.isPresent());
            reason.ifPresent(text -> result.put("reason", text));
        } else {
            io.printNote("a node of an older release only checks rows, and can't tell what they would change");
        }
        io.show(result, out -> print(result, out));
        new RejectsFile(rejected.inOrder(), io.err()).write(sender.source(), rejects);
        return rejected.count() == 0 && !result.has("reason");
    }

    /** Has the node count the absent documents, and gives its reason to hold the job, which covers cleared fields too. */
    private Optional<String> findAbsent(DryRunTotals totals) {
        ImportJobClient calls = sender.calls();
        JsonNode report =
                ImportJobWatcher.awaitEnd(calls, calls.finish(sender.source().rows()));
        Optional<String> reason = Optional.ofNullable(report.path("reason").textValue());
        if (!report.path("state").asText().equals("done")) {
            throw Problems.conflict("the dry run was cancelled"
                    + reason.map(text -> ": " + text).orElse(""));
        }
        totals.addAbsent(report.at("/preview/deleted").asLong());
        return reason;
    }

    /** The node keeps nothing between these batches, so it can't apply the namespace's guard to their sum. */
    private Optional<String> guardReason(Set<String> namespaces, DryRunTotals totals) {
        for (String name : namespaces) {
            JsonNode maxCleared = sender.calls().namespace(name).path("max_cleared");
            if (!maxCleared.isNumber()) {
                continue;
            }
            if (namespaces.size() > 1) {
                throw Problems.malformed("the namespace " + name
                        + " has max_cleared, so it needs an import of its own, with no rows for other namespaces");
            }
            return HoldReasons.forClearing(totals.effects(), maxCleared.decimalValue());
        }
        return Optional.empty();
    }

    private static void print(JsonNode result, PrintWriter out) {
        long rows = result.path("rows").asLong();
        long rejected = result.path("rejected").asLong();
        out.println("Dry run: " + rows + " rows, " + (rows - rejected) + " valid, " + rejected
                + " rejected. Nothing was written.");
        if (result.has("held")) {
            out.println("Documents if it ran: "
                    + ImportEffectsText.counts(result, "created", "changed", "deleted", "unchanged", "stale") + ".");
            ImportEffectsText.printLostFields(result, "Documents that would lose a field:", out);
            out.println(
                    result.has("reason")
                            ? "The job would be held: " + TerminalText.value(result.path("reason")) + "."
                            : "The job would not be held.");
        }
    }
}
