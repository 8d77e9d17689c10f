package dev.tiffin.imports.model;

import dev.tiffin.documents.model.Shares;
import dev.tiffin.platform.json.Problems;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;

/** Decides whether a job needs approval, and says why. */
public final class HoldReasons {
    private static final int MAX_NAMED_FIELDS = 3;

    private HoldReasons() {}

    /** {@code effects} are those of all the job's rows. */
    public static Optional<String> forClearing(ImportEffects effects, BigDecimal maxCleared) {
        long named = effects.existing() + effects.deleted();
        if (Shares.exceeds(effects.deleted(), named, maxCleared)) {
            return Optional.of("its rows would delete " + effects.deleted() + " of the " + named
                    + " stored documents that it names; the namespace's max_cleared is " + maxCleared.toPlainString());
        }
        List<String> fields = effects.lostFields().entrySet().stream()
                .filter(field -> Shares.exceeds(field.getValue(), effects.existing(), maxCleared))
                .map(field -> Problems.quote(field.getKey()) + " in " + field.getValue())
                .toList();
        if (fields.isEmpty()) {
            return Optional.empty();
        }
        int shown = Math.min(MAX_NAMED_FIELDS, fields.size());
        return Optional.of(
                "it would clear " + String.join(", ", fields.subList(0, shown)) + " of the " + effects.existing()
                        + " stored documents that it names"
                        + (shown < fields.size() ? ", and " + (fields.size() - shown) + " more fields" : "")
                        + "; the namespace's max_cleared is " + maxCleared.toPlainString());
    }

    /** {@code unidentified} counts the rejected rows that show no customer's id. */
    public static Optional<String> forDeleting(long absent, long documents, long unidentified, BigDecimal maxDeleted) {
        String deletes = "it would delete " + absent + " of the namespace's " + documents + " documents";
        if (Shares.exceeds(absent, documents, maxDeleted)) {
            return Optional.of(deletes + "; max_deleted is " + maxDeleted.toPlainString());
        }
        return absent == 0 || unidentified == 0
                ? Optional.empty()
                : Optional.of(deletes + ", and " + unidentified
                        + " of its rejected rows show no customer's id, so they may be for some of those");
    }
}
