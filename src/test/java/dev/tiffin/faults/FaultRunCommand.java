package dev.tiffin.faults;

import dev.tiffin.testing.Scratch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "src/test/faults/run",
        description = "Injects faults into a fleet on loopback, and checks what its clients saw.",
        showDefaultValues = true)
final class FaultRunCommand implements Callable<Integer> {
    private static final int FAULTS = 70;
    private static final int MOST_FAULTS = 1000;
    private static final int SOAK_SAMPLES = 40;
    private static final Duration CALM = Duration.ofSeconds(20);
    private static final Duration SOAK_PACE = Duration.ofSeconds(10);

    @Option(names = "--seed", description = "Fixes the faults and the load.")
    private long seed = 1;

    @Option(names = "--faults", description = "How many to inject: " + FAULTS + ", or one of each of --kinds.")
    private Optional<Integer> faults = Optional.empty();

    @Option(
            names = "--kinds",
            split = ",",
            paramLabel = "KIND",
            description = "Injects only these, in this order: ${COMPLETION-CANDIDATES}.")
    private List<PlannedFault.Kind> kinds = new ArrayList<>();

    @Option(
            names = "--product",
            paramLabel = "PATH",
            description = "Runs the nodes of another build: a built checkout, or a jar beside its lib folder.")
    private Optional<Path> product = Optional.empty();

    @Option(
            names = "--soak",
            paramLabel = "MINUTES",
            description = "Spares the nodes, injects a fault every 10 s, and judges their heap, threads and files.")
    private Optional<Integer> soak = Optional.empty();

    @Option(
            names = "--plant",
            split = ",",
            paramLabel = "BUG",
            description = "Bugs for the checker to find: ${COMPLETION-CANDIDATES}.")
    private List<PlantedBug> plants = new ArrayList<>();

    @Option(names = "--check", paramLabel = "FOLDER", description = "Only checks an earlier run's history again.")
    private Optional<Path> earlier = Optional.empty();

    @Option(names = "--help", usageHelp = true, description = "Shows this.")
    boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new FaultRunCommand())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        long count = soak.map(minutes -> Duration.ofMinutes(minutes).dividedBy(SOAK_PACE))
                .orElse((long) faults.orElse(kinds.isEmpty() ? FAULTS : kinds.size()));
        if (count < 1 || count > MOST_FAULTS) {
            System.err.println("A run has 1 to " + MOST_FAULTS + " faults, and this one would have " + count + ".");
            return 2;
        }
        if (product.isPresent() && !plants.isEmpty()) {
            System.err.println("--plant patches this checkout's code, so it can't go with --product.");
            return 2;
        }
        if (product.isPresent() && !Files.isRegularFile(jar())) {
            System.err.println("--product needs a build, and there is no " + jar() + ".");
            return 2;
        }
        Path folder = earlier.orElseGet(() -> Scratch.folder("faults"));
        System.out.println("history and logs: " + folder);
        RunSummary summary = earlier.isPresent()
                ? RunSummary.of(RunHistory.read(folder.resolve(FaultRun.HISTORY)))
                : run((int) count).in(folder);
        System.out.println(summary);
        return summary.violations().isEmpty() ? 0 : 1;
    }

    private Path jar() {
        return product.map(path -> Files.isDirectory(path) ? path.resolve(BuildUnderTest.OWN_JAR) : path)
                .orElse(BuildUnderTest.OWN_JAR);
    }

    private FaultRun run(int count) {
        // A node that starts afresh would hide its leaks, and a frozen one can't be sampled.
        List<PlannedFault.Kind> deck = Stream.of(PlannedFault.Kind.values())
                .filter(kind -> soak.isEmpty()
                        || (kind.part != PlannedFault.Part.NODE
                                && kind.part != PlannedFault.Part.MIDDLE
                                && kind != PlannedFault.Kind.FAILING_KEYS))
                .flatMap(kind -> Collections.nCopies(kind.isBrief() ? 2 : 1, kind).stream())
                .toList();
        return new FaultRun(
                seed,
                kinds.isEmpty() ? PlannedFault.plan(seed, count, deck) : PlannedFault.inOrder(seed, count, kinds),
                CALM,
                soak.isPresent() ? SOAK_PACE : FaultRun.PACE,
                Integer.MAX_VALUE,
                new BuildUnderTest(jar(), plants),
                soak.map(minutes -> Duration.ofMinutes(minutes).dividedBy(SOAK_SAMPLES)));
    }
}
