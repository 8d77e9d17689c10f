package dev.tiffin.faults;

import dev.tiffin.testing.Scratch;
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
        description = "Strikes a fleet on loopback, and checks what its clients saw.",
        showDefaultValues = true)
final class FaultsCommand implements Callable<Integer> {
    private static final int MOST_FAULTS = 1000;
    private static final int SOAK_SAMPLES = 40;
    private static final Duration CALM = Duration.ofSeconds(20);
    private static final Duration SOAK_PACE = Duration.ofSeconds(10);

    @Option(names = "--seed", description = "Fixes the faults and the load.")
    private long seed = 1;

    @Option(names = "--faults", description = "How many to strike.")
    private int faults = 70;

    @Option(
            names = "--soak",
            paramLabel = "MINUTES",
            description = "Spares the nodes, strikes every 10 s, and judges their heap, threads and files.")
    private Optional<Integer> soak = Optional.empty();

    @Option(
            names = "--plant",
            split = ",",
            paramLabel = "BUG",
            description = "Bugs for the checker to find: ${COMPLETION-CANDIDATES}.")
    private List<Plant> plants = new ArrayList<>();

    @Option(names = "--check", paramLabel = "FOLDER", description = "Only checks an earlier run's history again.")
    private Optional<Path> earlier = Optional.empty();

    @Option(names = "--help", usageHelp = true, description = "Shows this.")
    boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new FaultsCommand())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        long count = soak.map(minutes -> Duration.ofMinutes(minutes).dividedBy(SOAK_PACE))
                .orElse((long) faults);
        if (count < 1 || count > MOST_FAULTS) {
            System.err.println("A run has 1 to " + MOST_FAULTS + " faults, and this one would have " + count + ".");
            return 2;
        }
        Path folder = earlier.orElseGet(() -> Scratch.folder("faults"));
        System.out.println("history and logs: " + folder);
        Summary summary = earlier.isPresent()
                ? Summary.of(History.read(folder.resolve(Run.HISTORY)))
                : run((int) count).in(folder);
        System.out.println(summary);
        return summary.violations().isEmpty() ? 0 : 1;
    }

    private Run run(int count) {
        // A node that starts afresh would hide its leaks, and a frozen one can't be sampled.
        List<Fault.Kind> kinds = Stream.of(Fault.Kind.values())
                .filter(kind -> soak.isEmpty() || kind.part != Fault.Part.NODE)
                .flatMap(kind -> Collections.nCopies(kind.startsJvm() ? 1 : 2, kind).stream())
                .toList();
        return new Run(
                seed,
                Fault.plan(seed, count, kinds),
                CALM,
                soak.isPresent() ? SOAK_PACE : Run.PACE,
                plants,
                soak.map(minutes -> Duration.ofMinutes(minutes).dividedBy(SOAK_SAMPLES)));
    }
}
