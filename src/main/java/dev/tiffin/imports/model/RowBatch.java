package dev.tiffin.imports.model;

import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** Consecutive rows of a job, each as its {@link ImportRow#line}. */
public record RowBatch(long firstRow, List<byte[]> lines) {
    /** Cuts at the ends of blocks, and wherever a part would pass {@code maxBytes}. No part is empty. */
    public List<RowBatch> split(long maxBytes) {
        List<RowBatch> parts = new ArrayList<>();
        int start = 0;
        long bytes = 0;
        for (int i = 0; i < lines.size(); i++) {
            int size = lines.get(i).length + 1;
            if (i > start && (RowResultBlock.indexOf(firstRow + i) == 0 || bytes + size > maxBytes)) {
                parts.add(new RowBatch(firstRow + start, lines.subList(start, i)));
                start = i;
                bytes = 0;
            }
            bytes += size;
        }
        if (start < lines.size()) {
            parts.add(new RowBatch(firstRow + start, lines.subList(start, lines.size())));
        }
        return parts;
    }

    public int size() {
        return lines.size();
    }

    public List<Long> rowNumbers() {
        return LongStream.range(firstRow, firstRow + size()).boxed().toList();
    }

    public ImportRow parseRow(long number) {
        return ImportRow.of(lines.get((int) (number - firstRow)));
    }

    public SortedMap<Long, ImportRow> parseRows(List<Long> numbers) {
        SortedMap<Long, ImportRow> rows = new TreeMap<>();
        numbers.forEach(number -> rows.put(number, parseRow(number)));
        return rows;
    }

    /** The number of the block that holds the first row. */
    public long block() {
        return RowResultBlock.numberOf(firstRow);
    }
}
