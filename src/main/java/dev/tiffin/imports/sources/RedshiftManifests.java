package dev.tiffin.imports.sources;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** Holds an export to the list that {@code UNLOAD ... MANIFEST} wrote beside it. It never follows the list's URLs. */
final class RedshiftManifests {
    private static final int MAX_BYTES = 32 << 20;
    private static final String ENDING = "manifest";

    private RedshiftManifests() {}

    /** Fails with a 400 for a part that is missing or cut short, or that is left from an earlier export. */
    static void check(List<SourceFile> manifests, List<SourceFile> all, List<SourceFile> parts) {
        Map<String, SourceFile> byName = new HashMap<>();
        all.forEach(file -> byName.put(file.name(), file));
        Set<String> listed = new HashSet<>();
        Map<String, SourceFile> byPrefix = new HashMap<>();
        for (SourceFile manifest : manifests) {
            JsonNode entries = entries(manifest);
            if (entries.isArray()) {
                entries.forEach(
                        entry -> listed.add(require(entry, manifest, byName).name()));
                byPrefix.put(StringUtils.substringBeforeLast(manifest.name(), ENDING), manifest);
            }
        }
        parts.stream()
                .filter(part -> !listed.contains(part.name()))
                .forEach(part -> byPrefix.forEach((prefix, manifest) -> {
                    if (part.name().startsWith(prefix)) {
                        throw Problems.malformed(part.name() + " is not in " + manifest.name() + ", so it may be left "
                                + "from an earlier export; leave it, or the manifest, out with --exclude");
                    }
                }));
    }

    /** No array for the manifest of another program. */
    private static JsonNode entries(SourceFile manifest) {
        byte[] text = manifest.bytes().start(MAX_BYTES);
        try {
            return Json.parse(text).path("entries");
        } catch (TiffinException notJson) {
            return Json.object();
        }
    }

    /** The export may have been copied elsewhere, so the file is the longest end of its URL that lies beside the manifest. */
    private static SourceFile require(JsonNode entry, SourceFile manifest, Map<String, SourceFile> byName) {
        String url = entry.path("url").asText();
        String folder = manifest.name().substring(0, manifest.name().lastIndexOf('/') + 1);
        for (int slash = url.indexOf('/'); slash >= 0; slash = url.indexOf('/', slash + 1)) {
            SourceFile file = byName.get(folder + url.substring(slash + 1));
            if (file == null) {
                continue;
            }
            long size = entry.at("/meta/content_length").asLong(file.bytes().size());
            if (size != file.bytes().size()) {
                throw Problems.malformed(file.name() + " has " + file.bytes().size() + " bytes, but " + manifest.name()
                        + " says " + size + "; copy or export it again");
            }
            return file;
        }
        throw Problems.malformed(manifest.name() + " lists " + url + ", which is missing; copy or export it again");
    }
}
