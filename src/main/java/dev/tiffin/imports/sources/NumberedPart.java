package dev.tiffin.imports.sources;

import dev.tiffin.imports.formats.SourcedRow;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ObjLongConsumer;

/** A part that has rows, and the numbers that they have in the job. Both ends are included. */
public record NumberedPart(ImportPart part, long firstRow, long lastRow) {
    public SourceFile file() {
        return part.file();
    }

    /** Gives each row with its number. */
    public void read(ObjLongConsumer<SourcedRow> each) {
        AtomicLong next = new AtomicLong(firstRow);
        part.read(entry -> each.accept(entry, next.getAndIncrement()));
    }
}
