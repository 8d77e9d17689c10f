package dev.tiffin.imports.sources;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.imports.model.ImportRow;
import dev.tiffin.platform.json.Json;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads local paths as the import command would. Each row comes back as "id document", or as "! cause". */
final class SampleSources {
    private static final JsonNode SCHEMA = Json.parse("""
            {"type": "object",
             "properties": {
               "name": {"type": "string"},
               "orders": {"type": "integer"},
               "spent": {"type": "number"},
               "is_vegan": {"type": "boolean"},
               "seen": {"type": "string", "format": "date-time"}}}""");

    private SampleSources() {}

    /** Reads a path through, for a test that gives this JVM a small heap. */
    public static void main(String[] arguments) {
        System.out.println(check(paths(Path.of(arguments[0]))).rows() + " rows");
    }

    static SourcePaths paths(Path... paths) {
        return paths(List.of(), paths);
    }

    static SourcePaths paths(List<String> excluded, Path... paths) {
        return new SourcePaths(
                Stream.of(paths).map(Path::toString).toList(),
                excluded,
                new S3Connection.Options(null, null, 1, Supplier::get));
    }

    /** {@code pairs} are options' names and values in turn. */
    static ImportSource check(SourcePaths paths, String... pairs) {
        Map<String, String> given = new HashMap<>(Map.of("namespace", "prefs"));
        for (int i = 0; i < pairs.length; i += 2) {
            given.put(pairs[i], pairs[i + 1]);
        }
        PartFormats formats = new PartFormats(given.get("format"), given.containsKey("columns"));
        ImportPart.Settings settings =
                new ImportPart.Settings(formats, name -> Optional.ofNullable(given.get(name)), SCHEMA);
        return ImportSource.check(paths.list().parts(), settings, 3, () -> {});
    }

    static List<String> rows(Path path, String... pairs) {
        return rows(paths(path), pairs);
    }

    static List<String> rows(SourcePaths paths, String... pairs) {
        List<String> rows = new ArrayList<>();
        check(paths, pairs).parts().forEach(part -> part.read((entry, number) -> rows.add(show(entry.row()))));
        return rows;
    }

    private static String show(ImportRow row) {
        if (!(row instanceof ImportRow.Change change)) {
            return "! " + ((ImportRow.Invalid) row).cause();
        }
        return change.customerId() + " "
                + (change.data() == null ? "deleted" : new String(Json.bytes(change.data()), UTF_8).replace('"', '\''))
                + (change.namespace().equals("prefs") ? "" : " in " + change.namespace())
                + (change.updatedAt() == null ? "" : " at " + change.updatedAt());
    }
}
