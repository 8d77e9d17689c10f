package dev.tiffin.imports.files;

import java.io.ByteArrayInputStream;
import java.io.InputStream;

/** A range of a file, fetched a block at a time. A SequenceInputStream would fetch all the rest when it is closed. */
final class BlockStream extends InputStream {
    private static final int BLOCK_BYTES = 1 << 20;

    private final ByteRanges file;
    private final long end;
    private long next;
    private ByteArrayInputStream block = new ByteArrayInputStream(new byte[0]);

    BlockStream(ByteRanges file, long start, long end) {
        this.file = file;
        this.next = start;
        this.end = end;
    }

    @Override
    public int read() {
        return unread().read();
    }

    @Override
    public int read(byte[] target, int offset, int length) {
        return length == 0 ? 0 : unread().read(target, offset, length);
    }

    /** GZIPInputStream asks this to learn whether another member follows. */
    @Override
    public int available() {
        return unread().available();
    }

    private ByteArrayInputStream unread() {
        if (block.available() == 0 && next < end) {
            int length = (int) Math.min(BLOCK_BYTES, end - next);
            block = new ByteArrayInputStream(file.read(next, length));
            next += length;
        }
        return block;
    }
}
