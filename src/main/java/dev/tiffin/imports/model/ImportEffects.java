package dev.tiffin.imports.model;

import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What rows did to their documents, or would do.
 *
 * @param existing rows, changed or unchanged, whose document existed and stays
 * @param lostFields for each field, as a JSON Pointer, how many of those documents lost its value
 */
public record ImportEffects(long created, long changed, long deleted, long existing, Map<String, Long> lostFields) {
    public static final ImportEffects NONE = new ImportEffects(0, 0, 0, 0, Map.of());

    /** Only the fields that are lost most often are kept, since a map's keys may be countless. */
    private static final int MAX_FIELDS = 200;

    public static ImportEffects sum(Collection<ImportEffects> parts) {
        long created = 0;
        long changed = 0;
        long deleted = 0;
        long existing = 0;
        Map<String, Long> lost = new HashMap<>();
        for (ImportEffects part : parts) {
            created += part.created;
            changed += part.changed;
            deleted += part.deleted;
            existing += part.existing;
            part.lostFields.forEach((field, count) -> lost.merge(field, count, Long::sum));
        }
        Map<String, Long> mostLost = new LinkedHashMap<>();
        lost.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
                .limit(MAX_FIELDS)
                .forEach(field -> mostLost.put(field.getKey(), field.getValue()));
        return new ImportEffects(created, changed, deleted, existing, mostLost);
    }

    public ImportEffects plus(ImportEffects other) {
        return sum(List.of(this, other));
    }
}
