package dev.tiffin.platform.store.bucket;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tiffin.testing.ChildProcess;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BlobFilesIT {
    /** Locks each of these files in turn, and ends. */
    public static final class OtherNode {
        public static void main(String[] files) throws IOException {
            try (FileChannel first = FileChannel.open(Path.of(files[0]), CREATE, WRITE);
                    FileChannel second = FileChannel.open(Path.of(files[1]), CREATE, WRITE)) {
                first.lock();
                System.out.println("holding");
                second.lock();
            }
        }
    }

    @Test
    void aWriteWaitsForAProcessThatIsWaitingForAnotherOfOurThreads(@TempDir Path ours, @TempDir Path theirs)
            throws Exception {
        List<String> command = List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                OtherNode.class.getName(),
                theirs.resolve(".lock").toString(),
                ours.resolve(".lock").toString());
        try (FileChannel channel = FileChannel.open(ours.resolve(".lock"), CREATE, WRITE);
                FileLock held = channel.lock();
                ChildProcess other = ChildProcess.start(Map.of(), command)) {
            other.awaitOutput("holding");
            // Nothing shows that it has begun to wait. If it hasn't, the test only proves less.
            Thread.sleep(200);
            FutureTask<Boolean> write =
                    new FutureTask<>(() -> BlobFiles.replace(theirs.resolve("a"), new byte[1], null));
            new Thread(write).start();

            assertThatThrownBy(() -> write.get(200, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
            held.release();
            assertThat(write.get(2, TimeUnit.MINUTES)).isTrue();
        }
    }
}
