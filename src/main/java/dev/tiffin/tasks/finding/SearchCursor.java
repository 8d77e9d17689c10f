package dev.tiffin.tasks.finding;

import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.model.BinaryReader;
import dev.tiffin.tasks.model.BinaryWriter;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;

/**
 * How far a search has come.
 *
 * @param positions by place, the offset below which it has read. Queued tasks never change partitions, so a search of those
 *     keeps only the place that it is in, and is done with those of lower numbers.
 */
record SearchCursor(WaitingState state, long startedAt, Map<Long, Long> positions) {
    private static final int VERSION = 1;

    static SearchCursor start(WaitingState state, long now) {
        return new SearchCursor(state, now, Map.of());
    }

    SearchCursor at(Map<Long, Long> next) {
        return new SearchCursor(state, startedAt, Map.copyOf(next));
    }

    static SearchCursor parse(String text, WaitingState state) {
        try {
            BinaryReader in = new BinaryReader(Base64.getUrlDecoder().decode(text));
            if (in.varintAsInt() == VERSION && in.text().equals(state.label())) {
                long startedAt = in.varintAsLong();
                Map<Long, Long> positions = new HashMap<>();
                while (in.remaining() > 0) {
                    positions.put(in.fixedLong(), in.varintAsLong());
                }
                return new SearchCursor(state, startedAt, positions);
            }
        } catch (IllegalArgumentException e) {
            // The same fault as below.
        }
        throw Problems.malformed("the cursor is not one that a list of " + state.label() + " tasks gave as 'next'");
    }

    String text() {
        BinaryWriter out = new BinaryWriter();
        out.varint(VERSION);
        out.text(state.label());
        out.varint(startedAt);
        positions.forEach((place, offset) -> {
            out.fixedLong(place);
            out.varint(offset);
        });
        return Base64.getUrlEncoder().withoutPadding().encodeToString(out.bytes());
    }
}
