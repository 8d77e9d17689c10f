package perf;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.exception.ExceptionUtils;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "perf/run", description = "Measures the packaged program beside its peers.", showDefaultValues = true)
public final class PerfMain implements Callable<Integer> {
    /** A new benchmark is a class, and a line here. */
    enum Name {
        reads,
        mix,
        uncached,
        busy,
        imports,
        tasks,
        parallel,
        slow,
        crossing,
        order,
        flow,
        batch,
        delays,
        growth,
        connections,
        idle,
        overload,
        celery;

        Benchmark benchmark() {
            return switch (this) {
                case reads -> new CachedReadsBenchmark();
                case mix -> new MixedLoadBenchmark();
                case uncached -> new UncachedReadsBenchmark();
                case busy -> new ReadsDuringImportBenchmark();
                case imports -> new ImportsBenchmark();
                case tasks -> new NoOpTasksBenchmark();
                case parallel -> new ParallelTasksBenchmark();
                case slow -> new SlowTasksBenchmark();
                case crossing -> new CrossingTasksBenchmark();
                case order -> new TaskOrderBenchmark();
                case flow -> new FlowControlBenchmark();
                case batch -> new BatchCrashBenchmark();
                case delays -> new DelaysBenchmark();
                case growth -> new TaskGrowthBenchmark();
                case connections -> new ConnectionsBenchmark();
                case idle -> new IdleQueuesBenchmark();
                case overload -> new OverloadBenchmark();
                case celery -> new CeleryBenchmark();
            };
        }
    }

    @Parameters(description = "Any of ${COMPLETION-CANDIDATES}.", paramLabel = "BENCHMARK")
    private List<Name> names = new ArrayList<>(List.of(Name.values()));

    @Option(
            names = "--scale",
            description = "Multiplies the numbers of customers, rows, tasks, queues and connections.")
    private double scale = 1;

    @Option(names = "--seconds", description = "The length of a timed trial.")
    private int seconds = 4;

    @Option(names = "--rounds", description = "The trials of each side that count.")
    private int rounds = 3;

    @Option(names = "--warm-up", description = "The trials of each side that come first, and don't count.")
    private int warmUp = 2;

    @Option(names = "--node-options", description = "Options for the nodes' JVMs, such as a profiler's.")
    private String nodeOptions = "";

    @Option(names = "--help", usageHelp = true)
    boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new PerfMain()).execute(arguments));
    }

    /** A benchmark that fails doesn't cost the others their run. */
    @Override
    public Integer call() {
        if (scale <= 0 || seconds < 1 || rounds < 1 || warmUp < 0) {
            System.err.println("--scale, --seconds and --rounds must be above 0, and --warm-up not below it");
            return CommandLine.ExitCode.USAGE;
        }
        RunPlan plan = new RunPlan(scale, seconds, rounds, warmUp);
        System.out.printf(
                "%d cores, %s, Java %s. Medians of %d, with the lowest and the highest.%n",
                Runtime.getRuntime().availableProcessors(), System.getProperty("os.arch"), Runtime.version(), rounds);
        int exitCode = CommandLine.ExitCode.OK;
        for (Name name : names) {
            long start = System.nanoTime();
            try (BenchmarkEnvironment environment = new BenchmarkEnvironment(name.name(), nodeOptions)) {
                name.benchmark().run(environment, plan);
                System.out.printf("%n`%s` took %.0f s.%n", name, (System.nanoTime() - start) / 1e9);
            } catch (Exception e) {
                System.out.printf("%n`%s` FAILED: %s", name, ExceptionUtils.getStackTrace(e));
                exitCode = CommandLine.ExitCode.SOFTWARE;
            }
        }
        return exitCode;
    }
}
