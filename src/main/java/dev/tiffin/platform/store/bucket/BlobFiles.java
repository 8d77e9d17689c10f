package dev.tiffin.platform.store.bucket;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compare-and-set on files. Every method blocks. Its own files start with a dot. */
final class BlobFiles {
    /** A file lock keeps out other processes only, and closing any channel to its file would release it. */
    private static final List<Object> MONITORS =
            Stream.generate(Object::new).limit(64).toList();

    private static final Duration MAX_LOCK_WAIT = Duration.ofSeconds(30);
    private static final Duration LOCK_RETRY = Duration.ofMillis(1);

    private BlobFiles() {}

    static Optional<Bucket.Blob> read(Path file) throws IOException {
        try {
            byte[] bytes = Files.readAllBytes(file);
            return Optional.of(
                    new Bucket.Blob(bytes, UUID.nameUUIDFromBytes(bytes).toString()));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    /** A reader sees the old file or the new one, whole. True means that the new one is on disk. */
    static boolean replace(Path file, byte[] bytes, @Nullable String tag) throws IOException {
        Path folder = requireNonNull(file.getParent());
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder);
        }
        synchronized (MONITORS.get(Math.floorMod(folder.toRealPath().hashCode(), MONITORS.size()))) {
            try (FileChannel lockFile = FileChannel.open(folder.resolve(".lock"), CREATE, WRITE);
                    FileLock lock = lock(lockFile, folder);
                    FileChannel entries = FileChannel.open(folder, READ)) {
                if (!read(file).map(Bucket.Blob::tag).equals(Optional.ofNullable(tag))) {
                    return false;
                }
                // One name for the folder, so that its next write replaces whatever a crash left there.
                Path draft = Files.write(folder.resolve(".draft"), bytes, CREATE, TRUNCATE_EXISTING, WRITE, SYNC);
                Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
                entries.force(true);
                return true;
            }
        }
    }

    /** It polls, since the kernel takes a process's threads for one, and would refuse a wait as a deadlock. */
    private static FileLock lock(FileChannel lockFile, Path folder) throws IOException {
        long end = System.nanoTime() + MAX_LOCK_WAIT.toNanos();
        while (System.nanoTime() - end < 0) {
            FileLock lock = lockFile.tryLock();
            if (lock != null) {
                return lock;
            }
            LockSupport.parkNanos(LOCK_RETRY.toNanos());
        }
        throw new IOException("another process has kept " + folder + " locked for " + MAX_LOCK_WAIT.toSeconds() + " s");
    }

    static NavigableSet<String> names(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.map(entry -> entry.getFileName().toString())
                    .filter(name -> !name.startsWith("."))
                    .collect(Collectors.toCollection(TreeSet::new));
        } catch (NoSuchFileException | java.nio.file.NotDirectoryException e) {
            return new TreeSet<>();
        }
    }
}
