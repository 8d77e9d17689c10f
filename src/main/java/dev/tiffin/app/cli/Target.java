package dev.tiffin.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tiffin.wire.Problems;
import java.net.URLEncoder;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A path and query on a node, in which users' text is escaped. */
public record Target(String text) {

    /** Each {@code *} in the path takes one segment, in order. */
    public static Target of(String path, String... segments) {
        Iterator<String> rest = List.of(segments).iterator();
        return new Target(Pattern.compile("\\*").matcher(path).replaceAll(star -> segment(rest.next())));
    }

    /** Adds a query parameter, unless its value is null. */
    public Target with(String name, @Nullable Object value) {
        return value == null ? this : new Target(text + (text.contains("?") ? "&" : "?") + name + "=" + escape(value));
    }

    /** Adds {@code name=true}, if the flag is set. */
    public Target flag(String name, boolean set) {
        return set ? with(name, true) : this;
    }

    private static String segment(String value) {
        if (value.isEmpty()) {
            throw Problems.malformed("a name or id must not be empty");
        }
        return value.equals(".") || value.equals("..") ? value.replace(".", "%2E") : escape(value);
    }

    private static String escape(Object value) {
        return URLEncoder.encode(value.toString(), UTF_8).replace("+", "%20");
    }
}
