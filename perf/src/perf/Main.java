package perf;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "perf/run", description = "Measures the packaged program beside its peers.", showDefaultValues = true)
public final class Main implements Callable<Integer> {
    /** A new benchmark is a class, and a line here. */
    enum Name {
        reads(new CachedReads()),
        tasks(new NoOpTasks()),
        idle(new IdleQueues());

        final Benchmark benchmark;

        Name(Benchmark benchmark) {
            this.benchmark = benchmark;
        }
    }

    @Parameters(description = "Any of ${COMPLETION-CANDIDATES}.", paramLabel = "BENCHMARK")
    private List<Name> names = new ArrayList<>(List.of(Name.values()));

    @Option(names = "--scale", description = "Multiplies the numbers of customers, tasks and queues.")
    private double scale = 1;

    @Option(names = "--seconds", description = "The length of a timed trial.")
    private int seconds = 10;

    @Option(names = "--rounds", description = "The trials of each side that count.")
    private int rounds = 3;

    @Option(names = "--warm-up", description = "The trials of each side that come first, and don't count.")
    private int warmUp = 3;

    @Option(names = "--help", usageHelp = true)
    private boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Main()).execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        if (scale <= 0 || seconds < 1 || rounds < 1 || warmUp < 0) {
            System.err.println("--scale, --seconds and --rounds must be above 0, and --warm-up not below it");
            return CommandLine.ExitCode.USAGE;
        }
        Plan plan = new Plan(scale, seconds, rounds, warmUp);
        System.out.printf(
                "%d cores, %s, Java %s. Medians of %d, with the lowest and the highest.%n",
                Runtime.getRuntime().availableProcessors(), System.getProperty("os.arch"), Runtime.version(), rounds);
        for (Name name : names) {
            try (Rig rig = new Rig(name.name())) {
                name.benchmark.run(rig, plan).print(System.out);
            }
        }
        return 0;
    }
}
