package dev.tiffin.testing;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;

/** The ignored folder {@code .tools}, which the build's test JVMs fill on first use, one at a time for each tool. */
public final class ToolsFolder {
    public interface Step<T> {
        T in(Path home) throws IOException;
    }

    private ToolsFolder() {}

    /** Installs a conda environment unless it is there already, and gives the folder of its programs. */
    public static Path conda(String tool, Path wanted) {
        return withLock(tool, home -> {
            Path record = home.resolve("installed.yml");
            if (!Files.exists(record) || Files.mismatch(record, wanted) >= 0) {
                ChildProcess install = ChildProcess.start(
                                Map.of(),
                                List.of("micromamba", "create", "-qy", "-p", home.toString(), "-f", wanted.toString()))
                        .finish();
                assertThat(install.exitCode()).as(install.err()).isZero();
                Files.copy(wanted, record, StandardCopyOption.REPLACE_EXISTING);
            }
            return home.resolve("bin");
        });
    }

    public static synchronized <T> T withLock(String tool, Step<T> step) {
        try {
            Path tools = Files.createDirectories(Path.of(".tools")).toAbsolutePath();
            try (FileChannel file = FileChannel.open(tools.resolve(tool + ".lock"), CREATE, WRITE);
                    FileLock held = file.lock()) {
                return step.in(tools.resolve(tool));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
