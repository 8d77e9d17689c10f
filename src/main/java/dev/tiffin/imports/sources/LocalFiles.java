package dev.tiffin.imports.sources;

import dev.tiffin.api.TiffinException;
import dev.tiffin.imports.files.ByteRanges;
import dev.tiffin.platform.json.Problems;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Finds the files at a path on this machine. One thread uses it. */
final class LocalFiles {
    private static final String STANDARD_INPUT = "-";

    /** A part is read more than once, so a pipe is first copied to a temporary file. */
    private final Map<String, Path> copies = new HashMap<>();

    static boolean isPipe(String name) {
        Path path = Path.of(name);
        return name.equals(STANDARD_INPUT)
                || (Files.exists(path) && !Files.isRegularFile(path) && !Files.isDirectory(path));
    }

    List<SourceFile> list(String name) {
        Path path = Path.of(name);
        try {
            if (copies.containsKey(name) || isPipe(name)) {
                return List.of(file(name, "", copies.computeIfAbsent(name, LocalFiles::copy)));
            }
            if (name.isEmpty() || !Files.isReadable(path)) {
                throw Problems.malformed("cannot read " + name
                        + (!name.isEmpty() && Files.exists(path) ? ": permission denied" : ": no such file"));
            }
            return Files.isDirectory(path) ? walk(path) : List.of(file(name, "", path));
        } catch (IOException | UncheckedIOException e) {
            throw unreadable(name, e);
        }
    }

    private static List<SourceFile> walk(Path folder) throws IOException {
        List<Path> paths;
        try (Stream<Path> all = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
            paths = all.filter(path -> !Files.isDirectory(path))
                    .limit(SourceFile.MAX_FILES + 1)
                    .toList();
        }
        if (paths.size() > SourceFile.MAX_FILES) {
            throw SourceFile.tooMany(folder.toString());
        }
        List<SourceFile> files = new ArrayList<>();
        for (Path path : paths) {
            String name = FilenameUtils.separatorsToUnix(path.toString());
            String below =
                    FilenameUtils.separatorsToUnix(folder.relativize(path).toString());
            files.add(
                    Files.isRegularFile(path)
                            ? file(name, below, path)
                            : new SourceFile(name, below, name, "", Instant.EPOCH, new NotAFile(name)));
        }
        return files;
    }

    private static SourceFile file(String name, String below, Path path) throws IOException {
        BasicFileAttributes seen = Files.readAttributes(path, BasicFileAttributes.class);
        return new SourceFile(
                name,
                below,
                path.toRealPath().toString(),
                version(seen),
                seen.lastModifiedTime().toInstant(),
                new FileRanges(name, path, seen.size(), version(seen)));
    }

    private static String version(BasicFileAttributes file) {
        return file.size() + " " + file.lastModifiedTime() + " " + file.fileKey();
    }

    private static Path copy(String name) {
        try (InputStream pipe = name.equals(STANDARD_INPUT) ? System.in : Files.newInputStream(Path.of(name))) {
            Path copy = Files.createTempFile("tiffin-import-", null);
            copy.toFile().deleteOnExit();
            try (OutputStream out = Files.newOutputStream(copy)) {
                pipe.transferTo(out);
            }
            return copy;
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    private static TiffinException unreadable(String name, Exception failure) {
        return Problems.malformed(
                "cannot read " + name + ": " + Problems.describe(ExceptionUtils.getRootCause(failure)));
    }

    /** It fails only when it is read, since it may be hidden or excluded. */
    private record NotAFile(String name) implements ByteRanges {
        @Override
        public long size() {
            return 1;
        }

        @Override
        public byte[] read(long offset, int length) {
            throw Problems.malformed("cannot read " + name + ": it is a broken link, a pipe or a device");
        }
    }

    private record FileRanges(String name, Path path, long size, String version) implements ByteRanges {
        @Override
        public byte[] read(long offset, int length) {
            try (SeekableByteChannel file = Files.newByteChannel(path)) {
                byte[] bytes = new byte[length];
                int read = IOUtils.read(Channels.newInputStream(file.position(offset)), bytes);
                if (read < length
                        || !LocalFiles.version(Files.readAttributes(path, BasicFileAttributes.class))
                                .equals(version)) {
                    throw SourceFile.changed(name);
                }
                return bytes;
            } catch (IOException e) {
                throw unreadable(name, e);
            }
        }
    }
}
