package perf;

import java.io.PrintStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;

/** Each round's figures, for both sides. */
record Comparison(String title, String peerName, List<Map<String, Double>> peer, List<Map<String, Double>> tiffin) {
    private record Spread(double median, double lowest, double highest) {
        static Spread of(List<Map<String, Double>> rounds, String figure) {
            double[] sorted = rounds.stream()
                    .mapToDouble(round -> round.get(figure))
                    .sorted()
                    .toArray();
            int last = sorted.length - 1;
            return new Spread((sorted[last / 2] + sorted[sorted.length / 2]) / 2, sorted[0], sorted[last]);
        }

        @Override
        public String toString() {
            return number(median) + " (" + number(lowest) + " to " + number(highest) + ")";
        }
    }

    /** As a Markdown table. */
    void print(PrintStream out) {
        out.printf("%n| %s | Tiffin | %s | Ratio |%n|---|---|---|---|%n", title, peerName);
        for (String figure : new TreeSet<>(tiffin.get(0).keySet())) {
            Spread ours = Spread.of(tiffin, figure);
            if (peer.get(0).containsKey(figure)) {
                Spread theirs = Spread.of(peer, figure);
                out.printf(
                        Locale.ROOT,
                        "| %s | %s | %s | %.2f |%n",
                        figure,
                        ours,
                        theirs,
                        ours.median() / theirs.median());
            } else {
                out.printf("| %s | %s | | |%n", figure, ours);
            }
        }
    }

    static String number(double value) {
        return String.format(Locale.ROOT, value < 1000 ? "%.1f" : "%,.0f", value);
    }
}
