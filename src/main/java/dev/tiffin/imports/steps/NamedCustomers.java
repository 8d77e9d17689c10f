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
 * The customers that a snapshot names, as a set of 63-bit digests in a temporary file, so that the heap stays level. It
 * takes 16 bytes a row. A false match, about once in 2^63 / rows tries, keeps a document until the next snapshot. One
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

    /** Says whether the customer's latest row keeps their document. False if they had no row before. */
    boolean put(String customerId, boolean stays) {
        long digest = digest(customerId);
        long slot = find(digest);
        boolean known = get(slot) != 0;
        segment(slot).put((int) (slot % SEGMENT_SLOTS), digest << 1 | (stays ? 1 : 0));
        return known;
    }

    boolean stays(String customerId) {
        return (get(find(digest(customerId))) & 1) == 1;
    }

    /** The slot that has the digest, or else the empty one where it belongs. */
    private long find(long digest) {
        long slot = digest % slots;
        while (get(slot) != 0 && get(slot) >>> 1 != digest) {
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
        return Math.max(1, ShortDigests.of(salt + customerId) >>> 1);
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
