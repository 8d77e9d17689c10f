package dev.tiffin.tools.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.imports.model.ImportEffects;
import java.util.HashMap;
import java.util.Map;

/** Adds up the answers to a dry run's batches. Safe on any thread. */
final class DryRunTotals {
    private ImportEffects effects = ImportEffects.NONE;
    private long unchanged;
    private long stale;
    private boolean complete = true;

    synchronized void add(JsonNode answer) {
        complete &= answer.has("created");
        unchanged += answer.path("unchanged").asLong();
        stale += answer.path("stale").asLong();
        Map<String, Long> lost = new HashMap<>();
        answer.path("lost_fields").forEachEntry((field, count) -> lost.put(field, count.asLong()));
        effects = effects.plus(new ImportEffects(
                answer.path("created").asLong(),
                answer.path("changed").asLong(),
                answer.path("deleted").asLong(),
                answer.path("existing").asLong(),
                lost));
    }

    /** Documents that a snapshot would delete because it doesn't name them. */
    synchronized void addAbsent(long documents) {
        effects = effects.plus(new ImportEffects(0, 0, documents, 0, Map.of()));
    }

    /** False if a node of an older release, which only validates rows, answered for any batch. */
    synchronized boolean isComplete() {
        return complete;
    }

    synchronized ImportEffects effects() {
        return effects;
    }

    synchronized void writeTo(ObjectNode result) {
        result.put("created", effects.created())
                .put("changed", effects.changed())
                .put("deleted", effects.deleted())
                .put("unchanged", unchanged)
                .put("stale", stale);
        effects.lostFields().forEach(result.putObject("lost_fields")::put);
    }
}
