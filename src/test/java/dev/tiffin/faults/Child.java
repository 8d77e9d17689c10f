package dev.tiffin.faults;

import dev.tiffin.testing.Program;
import dev.tiffin.testing.SharedClasses;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One process of the fleet, through all its lives. Each life has a folder of logs. One thread at a time drives it. */
final class Child {
    private final String name;
    private final Path logs;
    private final Map<String, String> environment;
    private final List<String> command;
    private final String ready;
    private int lives;
    private volatile Program program;

    /** {@code ready} is what its output says once it works. */
    Child(String name, Path logs, Map<String, String> environment, List<String> command, String ready) {
        this.name = name;
        this.logs = logs;
        this.environment = environment;
        this.command = command;
        this.ready = ready;
    }

    /** A command for a small JVM. Many share few cores, and the optimising compiler and the verifier would take most of them. */
    static List<String> java(String classPath, List<String> rest) {
        return Stream.concat(
                        Stream.of(
                                Path.of(System.getProperty("java.home"), "bin", "java")
                                        .toString(),
                                "-XX:TieredStopAtLevel=1",
                                "-XX:+UseSerialGC",
                                "-XX:+UnlockDiagnosticVMOptions",
                                "-XX:-BytecodeVerificationRemote",
                                SharedClasses.option(),
                                "-Xlog:cds*=off",
                                "-XX:+ExitOnOutOfMemoryError",
                                "-Xms96m",
                                "-Xmx256m",
                                "-cp",
                                classPath),
                        rest.stream())
                .toList();
    }

    String name() {
        return name;
    }

    Program program() {
        return program;
    }

    void start() {
        try {
            program = Program.start(environment, command, Files.createDirectories(logs.resolve(name + "." + ++lives)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void awaitReady() {
        program.awaitOutput(ready);
    }

    void kill() {
        if (program != null) {
            program.close();
        }
    }
}
