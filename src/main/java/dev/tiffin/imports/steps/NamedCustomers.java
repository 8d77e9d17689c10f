package dev.tiffin.imports.steps;

import dev.tiffin.api.TiffinException;
import dev.tiffin.documents.model.ShortDigests;
import dev.tiffin.platform.json.Problems;
import java.io.IOException;
import java.nio.LongBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.input.NullInputStream;
import org.slf4j.LoggerFactory;

/**
 * The customers that a snapshot names, as a set of 64-bit digests in a temporary file, so that the heap stays level. It
 * takes 16 bytes a row. A false match, about once in 2^64 / rows tries, keeps a document until the next snapshot. One
 * thread owns it.
 */
final class NamedCustomers implements AutoCloseable {
    /** One mapping holds at most 2 GiB. */
    private static final int SEGMENT_SLOTS = 1 << 27;

    private final String salt;
    private final long slots;
    private final FileChannel file;
    private final List<LongBuffer> segments = new ArrayList<>();

    /** Fails with a 503 if the disk has no room. */
    NamedCustomers(String salt, long rows) {
        this.salt = salt;
        this.slots = 2 * rows + 1;
        try {
            file = FileChannel.open(
                    Files.createTempFile("tiffin-snapshot-", null),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        } catch (IOException e) {
            throw unusable(e);
        }
        try {
            // A full disk fails here, and not later as a fault in mapped memory.
            new NullInputStream(slots * Long.BYTES).transferTo(Channels.newOutputStream(file));
            for (long first = 0; first < slots; first += SEGMENT_SLOTS) {
                long bytes = Math.min(SEGMENT_SLOTS, slots - first) * Long.BYTES;
                segments.add(file.map(FileChannel.MapMode.READ_WRITE, first * Long.BYTES, bytes)
                        .asLongBuffer());
            }
        } catch (IOException e) {
            close();
            throw unusable(e);
        }
    }

    private static TiffinException unusable(IOException failure) {
        return Problems.unavailable(
                "cannot use a temporary file for a snapshot: " + Problems.describe(failure), failure);
    }

    /** False if the customer was already there. */
    boolean add(String customerId) {
        long digest = digest(customerId);
        long slot = find(digest);
        boolean added = get(slot) == 0;
        segment(slot).put((int) (slot % SEGMENT_SLOTS), digest);
        return added;
    }

    boolean contains(String customerId) {
        return get(find(digest(customerId))) != 0;
    }

    /** The slot that has the digest, or else the empty one where it belongs. */
    private long find(long digest) {
        long slot = Long.remainderUnsigned(digest, slots);
        while (get(slot) != 0 && get(slot) != digest) {
            slot = (slot + 1) % slots;
        }
        return slot;
    }

    private long get(long slot) {
        return segment(slot).get((int) (slot % SEGMENT_SLOTS));
    }

    private LongBuffer segment(long slot) {
        return segments.get((int) (slot / SEGMENT_SLOTS));
    }

    private long digest(String customerId) {
        long digest = ShortDigests.of(salt + customerId);
        return digest == 0 ? 1 : digest;
    }

    /** Java can't unmap the file, so this gives its space back by emptying it. */
    @Override
    public void close() {
        segments.clear();
        try (file) {
            if (file.isOpen()) {
                file.truncate(0);
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(NamedCustomers.class)
                    .warn("A temporary file stays for a while: {}", Problems.describe(e));
        }
    }
}
