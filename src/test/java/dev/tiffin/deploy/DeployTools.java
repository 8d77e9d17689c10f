package dev.tiffin.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tiffin.testing.ChildProcess;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.ToolsFolder;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Runs the programs that check deploy/, cut off from the user's clusters, engines and settings. */
final class DeployTools {
    static final YAMLMapper YAML = new YAMLMapper();

    private static final Path WANTED = Path.of("src/test/deploy/environment.yml");

    private DeployTools() {}

    /** Gives the output of a command that must succeed. */
    @CanIgnoreReturnValue
    static String run(String... command) throws IOException {
        ChildProcess program = attempt(Map.of(), command);
        assertThat(program.exitCode())
                .as("%s:%n%s%s", String.join(" ", command), program.out(), program.err())
                .isZero();
        return program.out();
    }

    static ChildProcess attempt(Map<String, String> variables, String... command) throws IOException {
        Map<String, String> environment = new HashMap<>(Map.of(
                "PATH", ToolsFolder.conda("deploy", WANTED) + File.pathSeparator + System.getenv("PATH"),
                "KUBECONFIG", "/dev/null",
                "DOCKER_HOST", "unix:///dev/null",
                "TF_CLI_CONFIG_FILE", "/dev/null",
                "no_proxy", "*"));
        environment.putAll(variables);
        // Java would look for the program on its own PATH.
        return ChildProcess.start(
                        environment,
                        Stream.concat(Stream.of("env"), Stream.of(command)).toList())
                .finish();
    }

    static Path file(String name, String text) throws IOException {
        return Files.writeString(Scratch.folder("deploy").resolve(name), text);
    }
}
