package dev.tiffin.tools.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.SortedMap;
import java.util.TreeMap;

/** A dry run's rejects. Every row may be one, so they wait on disk, and parts' answers come in any order. Safe on any thread. */
final class DryRunRejects {
    /** A file for each batch that has rejects, by the first one's row. */
    private final SortedMap<Long, Path> batches = new TreeMap<>();

    private long count;

    synchronized void add(JsonNode rejects) {
        if (rejects.isEmpty()) {
            return;
        }
        try {
            Path file = Files.createTempFile("tiffin-rejects-", null);
            file.toFile().deleteOnExit();
            batches.put(rejects.path(0).path("row").asLong(), Files.write(file, Json.bytes(rejects)));
            count += rejects.size();
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    synchronized long count() {
        return count;
    }

    synchronized Iterator<JsonNode> inOrder() {
        return batches.values().stream()
                .flatMap(file -> read(file).valueStream())
                .iterator();
    }

    private static JsonNode read(Path file) {
        try {
            return Json.parse(Files.readAllBytes(file));
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    private static TiffinException unusable(IOException failure) {
        return Problems.unavailable("cannot use a temporary file: " + Problems.describe(failure), failure);
    }
}
