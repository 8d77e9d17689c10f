package dev.tiffin.tools.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tiffin.documents.model.ImportMode;
import dev.tiffin.imports.sources.ImportSource;
import dev.tiffin.imports.sources.NumberedPart;
import dev.tiffin.imports.sources.SourceFile;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Sends every row of parts that have been read through once, for an import or its dry run.
 *
 * @param routes where a part's rows are sent, with their time and the mode
 */
record ImportSender(
        ImportJobClient calls,
        ImportSource source,
        ImportMode mode,
        Function<SourceFile, RequestPath> routes,
        int batchRows) {

    /** Returns the namespaces that the rows are for. {@code answers} gets each batch's, on several threads. */
    @CanIgnoreReturnValue
    Set<String> send(String phase, UnaryOperator<RequestPath> query, Consumer<JsonNode> answers) {
        Set<String> namespaces = new ConcurrentSkipListSet<>();
        try (ImportProgressBar progress = new ImportProgressBar(phase, source.rows(), "rows", calls.err())) {
            Consumer<NumberedPart> sendPart = part -> namespaces.addAll(calls.send(
                    part,
                    source.digest(),
                    batchRows,
                    query.apply(routes.apply(part.file())),
                    answers.andThen(answer -> progress.add(answer.path("rows").asLong()))));
            // A node applies a merge's batches in the order in which they came.
            if (mode == ImportMode.MERGE) {
                source.parts().forEach(sendPart);
            } else {
                source.forEachPart(sendPart);
            }
        }
        return namespaces;
    }
}
