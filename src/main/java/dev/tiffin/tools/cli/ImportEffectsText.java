package dev.tiffin.tools.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintWriter;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Words for what an import did or would do, from a report, its preview or a dry run. */
final class ImportEffectsText {
    private ImportEffectsText() {}

    /** Like "4 rows, 2 written". */
    static String counts(JsonNode counts, String... names) {
        return Stream.of(names)
                .map(name -> counts.path(name).asLong() + " " + name)
                .collect(Collectors.joining(", "));
    }

    static String documents(JsonNode effects) {
        return counts(effects, "created", "changed", "deleted");
    }

    /** The greatest loss first, or nothing if there is none. The fields' names are users' text. */
    static void printLostFields(JsonNode effects, String heading, PrintWriter out) {
        JsonNode lost = effects.path("lost_fields");
        if (lost.isEmpty()) {
            return;
        }
        TextTable table = new TextTable();
        lost.propertyStream()
                .sorted(Map.Entry.comparingByValue(Comparator.comparingLong(count -> -count.asLong())))
                .forEach(field ->
                        table.add(List.of("  " + field.getValue().asLong(), TerminalText.plain(field.getKey()))));
        out.println(heading);
        table.print(out);
    }
}
