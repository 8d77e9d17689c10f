package perf;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A process that a benchmark started, and what Linux says of it. Its errors go to the benchmark's own. */
final class Child implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    private final String name;
    private final Process process;
    private final BufferedReader output;

    Child(List<String> command, Map<String, String> environment) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().keySet().removeIf(variable -> variable.startsWith("TIFFIN_"));
        builder.environment().putAll(environment);
        name = String.join(" ", command);
        process = builder.start();
        output = process.inputReader(UTF_8);
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    }

    /** Waits for the next line of output that matches. */
    Matcher awaitLine(String regex) throws Exception {
        Pattern pattern = Pattern.compile(regex);
        return CompletableFuture.supplyAsync(() -> output.lines()
                        .map(pattern::matcher)
                        .filter(Matcher::find)
                        .findFirst())
                .get(PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .orElseThrow(() -> new IllegalStateException(name + " ended before it printed " + regex));
    }

    void tell(String line) throws IOException {
        process.outputWriter(UTF_8).append(line).append('\n').flush();
    }

    long pid() {
        return process.pid();
    }

    double cpuMicros() {
        return process.info().totalCpuDuration().orElseThrow().toNanos() / 1e3;
    }

    /** A number from the process's status file, such as Threads, or VmRSS in KiB. */
    double status(String field) throws IOException {
        Matcher match =
                Pattern.compile(field + ":\\s+(\\d+)").matcher(Files.readString(Path.of("/proc/" + pid() + "/status")));
        Benchmark.check(match.find(), "%s has no %s", name, field);
        return Double.parseDouble(match.group(1));
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
