package dev.tiffin.tools.export;

import dev.tiffin.platform.json.Problems;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;

/**
 * An export to a file. It is written under another name until it is whole, since half an export looks like one whose
 * customers have left. Only its owner may read it.
 */
public final class ExportFile implements ExportTarget {
    private static final int BUFFER_BYTES = 64 << 10;

    private final Path file;
    private final Path partial;
    private final Instant began;
    private final OutputStream stream;

    /** @param began the time before the export's first document was read */
    public ExportFile(Path name, Instant began) throws IOException {
        this.began = began;
        if (Files.exists(name) && !Files.isRegularFile(name)) {
            throw Problems.malformed(name + " is not a regular file; name one, or give --out - for standard output");
        }
        file = Files.exists(name) ? name.toRealPath() : name.toAbsolutePath();
        Path folder = file.getParent();
        if (folder == null || !Files.isDirectory(folder)) {
            throw Problems.malformed("cannot write " + name + ": there is no folder " + folder);
        }
        partial = Files.createTempFile(folder, ".tiffin-export-", ".partial");
        partial.toFile().deleteOnExit();
        stream = new BufferedOutputStream(Files.newOutputStream(partial), BUFFER_BYTES);
    }

    @Override
    public OutputStream stream() {
        return stream;
    }

    @Override
    public void commit() throws IOException {
        stream.close();
        // An import dates rows by their file, and must not overwrite what was written while this export ran.
        Files.setLastModifiedTime(partial, FileTime.from(began));
        try (FileChannel channel = FileChannel.open(partial, StandardOpenOption.WRITE)) {
            channel.force(true);
        }
        Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void close() throws IOException {
        try {
            stream.close();
        } finally {
            Files.deleteIfExists(partial);
        }
    }
}
