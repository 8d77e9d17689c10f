package dev.tiffin.tools.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.List;

/** Shows how a job ended, or why it is held. What to do next goes to the standard error, so a script's log has it too. */
record ImportReportPrinter(JsonNode report, CommandIo io) {

    void print() {
        io.show(report, out -> {
            switch (state()) {
                case "held" -> printHold(out);
                case "undone" -> printUndo(out);
                default -> printEnd(out);
            }
        });
        printNextSteps();
    }

    void printNextSteps() {
        boolean held = state().equals("held");
        boolean touched = report.path("created").asLong() > 0 || replacedAny();
        TextTable steps = new TextTable();
        if (held) {
            steps.add(List.of("To go on:", command("approve") + " --hold " + text("hold")));
            steps.add(List.of(touched ? "To stop here:" : "To cancel it:", command("cancel")));
        }
        if (canBeUndone() && (held || touched)) {
            steps.add(List.of("To undo it, until " + text("undo_until") + ":", command("undo")));
        }
        steps.print(io.err());
    }

    private void printHold(PrintWriter out) {
        out.println("Import " + text("id") + " is held: " + text("reason") + ".");
        out.println("So far: " + rowCounts() + ".");
        printDocuments(out);
        JsonNode preview = report.path("preview");
        out.println("Documents if it is approved: " + ImportEffectsText.documents(preview) + ".");
        ImportEffectsText.printLostFields(preview, "Documents that would lose a field:", out);
        if (text("mode").equals("snapshot") && report.path("pending").asLong() > 0) {
            out.println(
                    "It would then delete the documents that it doesn't name, or be held again if they are too many.");
        }
    }

    private void printUndo(PrintWriter out) {
        JsonNode undo = report.path("undo");
        out.println("Import " + text("id") + " is undone: " + ImportEffectsText.counts(undo, "restored", "kept") + ".");
        if (report.has("reason")) {
            out.println("Documents were kept because " + text("reason") + ".");
        } else if (undo.path("kept").asLong() > 0) {
            out.println(
                    "A kept document stays as it is, because a later write, import or erasure stands. To take back several imports, undo the latest first.");
        }
        if (undo.path("expired").asLong() > 0) {
            out.println("Not restored, since their earlier version is no longer kept: " + undo.path("expired") + ".");
        }
    }

    private void printEnd(PrintWriter out) {
        out.println("Import " + text("id")
                + (state().equals("cancelled")
                        ? " was cancelled: " + rowCounts() + ", " + ImportEffectsText.counts(report, "skipped")
                        : " is " + text("state") + ": " + rowCounts())
                + ".");
        if (report.has("reason")) {
            out.println("Tiffin cancelled it: " + text("reason") + ".");
        }
        printDocuments(out);
    }

    /** If every written row made a new document, the rows' counts have said it all. */
    private void printDocuments(PrintWriter out) {
        if (replacedAny() || (state().equals("done") && text("mode").equals("snapshot"))) {
            out.println("Documents: " + ImportEffectsText.documents(report) + ".");
            ImportEffectsText.printLostFields(report, "Documents that lost a field:", out);
        }
    }

    private boolean canBeUndone() {
        return report.has("undo_until")
                && !report.has("undo")
                && Instant.parse(report.path("undo_until").asText()).isAfter(Instant.now());
    }

    private boolean replacedAny() {
        return report.path("changed").asLong() > 0 || report.path("deleted").asLong() > 0;
    }

    private String rowCounts() {
        return ImportEffectsText.counts(report, "rows", "written", "unchanged", "stale", "rejected");
    }

    private String command(String verb) {
        return "tiffin imports " + verb + " " + text("id") + io.addressArguments();
    }

    private String state() {
        return report.path("state").asText();
    }

    private String text(String field) {
        return TerminalText.value(report.path(field));
    }
}
