package perf;

import java.util.Map;
import java.util.TreeMap;

/** How large and how long a run is. */
record Plan(double scale, int seconds, int rounds, int warmUp) {
    /** One go of one side. It returns its figures by name. */
    interface Trial {
        Map<String, Double> run() throws Exception;
    }

    record Side(String name, Trial trial) {}

    int sized(int usual) {
        return (int) Math.max(1, Math.round(usual * scale));
    }

    Plan withWarmUp(int trials) {
        return new Plan(scale, seconds, rounds, trials);
    }

    /** Runs the sides in turn, so that a drift in the machine's speed reaches them all. The last is the one that is judged. */
    void compare(String title, Side... sides) throws Exception {
        Comparison comparison = new Comparison(title);
        for (int round = -warmUp; round < rounds; round++) {
            for (Side side : sides) {
                Map<String, Double> figures = side.trial().run();
                Map<String, String> shown = new TreeMap<>();
                figures.forEach((name, value) -> shown.put(name, Comparison.number(value)));
                System.err.printf("%s, %s: %s%n", round < 0 ? "warm-up" : "round", side.name(), shown);
                if (round >= 0) {
                    comparison.add(side.name(), figures);
                }
            }
        }
        comparison.print();
    }
}
