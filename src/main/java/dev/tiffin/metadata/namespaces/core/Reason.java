package dev.tiffin.metadata.namespaces.core;

import dev.tiffin.api.TiffinException.FieldError;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Why a schema might refuse a document that an earlier one took. The earlier versions' names go between {@code lead}
 * and {@code tail}.
 *
 * @param pointer into such a document, with {@code *} for any property or item
 */
public record Reason(String pointer, String lead, String tail) {
    private static final String UNPROVED = ", and it can't be proved that ";

    static Reason stricter(String demand) {
        return new Reason("", demand + ", which ", " did not require");
    }

    static Reason unproved(String demand) {
        return new Reason("", demand + UNPROVED, " required as much");
    }

    /** For a demand that the earlier values aren't seen to meet. */
    static Reason unmet(Shape earlier, String demand) {
        return earlier.isPlain() ? stricter(demand) : unproved(demand);
    }

    static Reason took(String demand, String what) {
        return new Reason("", demand + ", but ", " took " + what);
    }

    /** For a comparison that could not be made. */
    static Reason unknown(String why) {
        return new Reason("", why + UNPROVED + "it takes all that ", " took");
    }

    Reason under(String name) {
        return new Reason(Values.child("", name) + pointer, lead, tail);
    }

    /** {@code versions} are those that the reason holds for, in order. */
    public FieldError error(List<Integer> versions) {
        int last = versions.get(versions.size() - 1);
        String named;
        if (versions.size() == 1) {
            named = "version " + last;
        } else if (versions.size() > 2 && last - versions.get(0) == versions.size() - 1) {
            named = "versions " + versions.get(0) + " to " + last;
        } else {
            named = versions.subList(0, versions.size() - 1).stream()
                    .map(String::valueOf)
                    .collect(Collectors.joining(", ", "versions ", " and " + last));
        }
        return new FieldError(pointer, lead + named + tail);
    }
}
