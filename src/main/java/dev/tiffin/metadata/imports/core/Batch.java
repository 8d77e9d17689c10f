package dev.tiffin.metadata.imports.core;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Consecutive rows of a job, each as its {@link Row#line}. */
public record Batch(long firstRow, List<byte[]> lines) {
    /** Cuts at the ends of blocks, and wherever a part would pass {@code maxBytes}. No part is empty. */
    public List<Batch> cut(long maxBytes) {
        List<Batch> parts = new ArrayList<>();
        int start = 0;
        long bytes = 0;
        for (int i = 0; i < lines.size(); i++) {
            int size = lines.get(i).length + 1;
            if (i > start && (Block.place(firstRow + i) == 0 || bytes + size > maxBytes)) {
                parts.add(new Batch(firstRow + start, lines.subList(start, i)));
                start = i;
                bytes = 0;
            }
            bytes += size;
        }
        if (start < lines.size()) {
            parts.add(new Batch(firstRow + start, lines.subList(start, lines.size())));
        }
        return parts;
    }

    public LongStream numbers() {
        return LongStream.range(firstRow, firstRow + lines.size());
    }

    /** Parses the rows that have these numbers. */
    public Map<Long, Row> rows(List<Long> numbers) {
        return numbers.stream()
                .collect(Collectors.toMap(number -> number, number -> Row.of(lines.get((int) (number - firstRow)))));
    }
}
