package dev.tiffin.metadata.namespaces.core;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An interval of exact numbers. A null end is unbounded. */
record Range(@Nullable End low, @Nullable End high) {
    static final Range ALL = new Range(null, null);

    record End(BigDecimal at, boolean open) {}

    /** As narrowed by a keyword such as {@code minItems} or {@code exclusiveMaximum}. */
    Range limited(String keyword, BigDecimal limit) {
        End end = new End(limit, keyword.startsWith("exclusive"));
        if (keyword.startsWith("min") || keyword.endsWith("Minimum")) {
            return low == null || tighter(end, low, 1) ? new Range(end, high) : this;
        }
        return high == null || tighter(end, high, -1) ? new Range(low, end) : this;
    }

    private static boolean tighter(End end, End than, int inward) {
        int order = end.at.compareTo(than.at) * inward;
        return order > 0 || (order == 0 && end.open && !than.open);
    }

    Range atLeast(int limit) {
        return limited("minimum", BigDecimal.valueOf(limit));
    }

    Range atMost(int limit) {
        return limited("maximum", BigDecimal.valueOf(limit));
    }

    boolean satisfies(String keyword, BigDecimal limit) {
        return limited(keyword, limit).equals(this);
    }

    boolean exceeds(int limit) {
        return !atMost(limit).equals(this);
    }

    /** The narrowest range that holds the same integers. */
    Range whole() {
        return new Range(whole(low, RoundingMode.CEILING, 1), whole(high, RoundingMode.FLOOR, -1));
    }

    private static @Nullable End whole(@Nullable End end, RoundingMode rounding, int inward) {
        if (end == null) {
            return null;
        }
        BigDecimal at = end.at.setScale(0, rounding);
        return new End(end.open && at.compareTo(end.at) == 0 ? at.add(BigDecimal.valueOf(inward)) : at, false);
    }

    boolean isEmpty() {
        if (low == null || high == null) {
            return false;
        }
        int order = low.at.compareTo(high.at);
        return order > 0 || (order == 0 && (low.open || high.open));
    }

    /** Its integers, if there are at most this many. */
    Optional<List<BigDecimal>> integers(int most) {
        Range whole = whole();
        End first = whole.low;
        End last = whole.high;
        if (first == null || last == null || last.at.subtract(first.at).compareTo(BigDecimal.valueOf(most)) >= 0) {
            return Optional.empty();
        }
        return Optional.of(Stream.iterate(first.at, at -> at.compareTo(last.at) <= 0, at -> at.add(BigDecimal.ONE))
                .toList());
    }
}
