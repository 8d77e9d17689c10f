package dev.tiffin.imports.sources;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The columns that Spark, Hive and pyarrow take out of a part's rows, and put in its folders as {@code key=value}. */
final class FolderFields {
    /** Hive's word, which most programs write, and Snowflake's. */
    private static final Set<String> NULLS = Set.of("__HIVE_DEFAULT_PARTITION__", "__NULL__");

    private FolderFields() {}

    /** As in Spark, only the folders below the path that was given count. A null gives no field. */
    static Map<String, String> of(SourceFile file) {
        Map<String, String> fields = new LinkedHashMap<>();
        keyedFolders(file.below()).forEach(folder -> {
            String[] pair = folder.split("=", 2);
            if (!NULLS.contains(pair[1])) {
                fields.put(unescape(pair[0]), unescape(pair[1]));
            }
        });
        return fields;
    }

    static List<String> notes(List<SourceFile> parts) {
        return parts.stream()
                .flatMap(file -> keyedFolders(file.above()))
                .limit(1)
                .map(folder ->
                        "The folder " + folder + " gives its rows no field; for that, import the folder above it.")
                .toList();
    }

    private static Stream<String> keyedFolders(String path) {
        return Stream.of(path.substring(0, path.lastIndexOf('/') + 1).split("/"))
                .filter(folder -> folder.indexOf('=') > 0);
    }

    /** Only {@code %2F} and the like are escapes. A plus sign, and any other percent sign, are themselves. */
    private static String unescape(String text) {
        return URLDecoder.decode(text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
    }
}
