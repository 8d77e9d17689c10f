package dev.tiffin.imports.files;

import java.io.InputStream;

/** One version of a file. It holds nothing open between reads, so a reader may pause for any time. Safe on any thread. */
public interface ByteRanges {
    long size();

    /** Exactly these bytes, of which there is at least one. Fails with a 409 once the file has changed. */
    byte[] read(long offset, int length);

    /** Reads a block at a time. It needs no closing. */
    default InputStream stream(long offset, long length) {
        return new BlockStream(this, offset, offset + length);
    }

    /** The first bytes, or all if there are fewer. */
    default byte[] start(int length) {
        return size() == 0 ? new byte[0] : read(0, (int) Math.min(length, size()));
    }
}
