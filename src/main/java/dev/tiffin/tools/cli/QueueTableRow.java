package dev.tiffin.tools.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.List;

/** A queue as a person reads it: its state in the console's words, and its age as a duration. */
final class QueueTableRow {
    static final List<String> COLUMNS = List.of(
            "name",
            "owner",
            "state",
            "stats/backlog",
            "oldest",
            "stats/in_flight",
            "stats/workers",
            "stats/dead",
            "stats/delayed");

    private QueueTableRow() {}

    static JsonNode of(JsonNode queue) {
        ObjectNode row = queue.deepCopy();
        JsonNode age = queue.at("/stats/oldest_age_ms");
        boolean waiting = age.isNumber() && queue.at("/stats/backlog").asLong() > 0;
        return row.put("state", state(queue)).put("oldest", waiting ? rounded(Duration.ofMillis(age.asLong())) : null);
    }

    /** The settings, and then each figure as a field of its own. */
    static JsonNode withAllFields(JsonNode queue) {
        ObjectNode fields = (ObjectNode) of(queue);
        fields.remove("stats");
        queue.path("stats").forEachEntry(fields::set);
        return fields.without("oldest_age_ms");
    }

    private static String rounded(Duration age) {
        return age.toHours() > 1
                ? age.toHours() + "h"
                : age.toMinutes() > 1 ? age.toMinutes() + "m" : age.toSeconds() + "s";
    }

    private static String state(JsonNode queue) {
        JsonNode stats = queue.path("stats");
        long backlog = stats.path("backlog").asLong();
        if (backlog >= queue.path("max_backlog").asLong()) {
            return "full";
        } else if (stats.path("delayed").asLong() >= queue.path("max_delayed").asLong(Long.MAX_VALUE)) {
            return "full of delayed";
        } else if (queue.path("paused").asBoolean()) {
            return "paused";
        } else if (stats.path("backlog").isNull()
                || stats.path("workers").isNull()
                || (backlog == 0 && stats.path("delayed").isNull())) {
            return "unknown";
        } else if (backlog > 0 && stats.path("workers").asInt() == 0) {
            return "no workers";
        } else if (stats.path("stalled").asBoolean()) {
            return "stalled";
        } else if (!stats.path("uncovered_names").isEmpty()) {
            return "unhandled tasks";
        } else if (queue.path("names")
                .valueStream()
                .anyMatch(rule -> rule.path("paused").asBoolean())) {
            return "partly paused";
        } else if (backlog > 0) {
            return stats.path("held_back").isEmpty() ? "working" : "capped";
        }
        return stats.path("delayed").asLong() > 0 ? "scheduled" : "idle";
    }
}
