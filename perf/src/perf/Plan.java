package perf;

import java.util.ArrayList;
import java.util.Map;
import java.util.TreeMap;

/** How large and how long a run is. */
record Plan(double scale, int seconds, int rounds, int warmUp) {
    /** One go of one side. It returns its figures by name. */
    interface Trial {
        Map<String, Double> run() throws Exception;
    }

    int sized(int usual) {
        return (int) Math.max(1, Math.round(usual * scale));
    }

    /** Runs the two sides in turn, the peer first, so that a drift in the machine's speed reaches both. */
    Comparison compare(String title, String peerName, Trial peer, Trial tiffin) throws Exception {
        Comparison comparison = new Comparison(title, peerName, new ArrayList<>(), new ArrayList<>());
        for (int round = -warmUp; round < rounds; round++) {
            Map<String, Double> theirs = peer.run();
            Map<String, Double> ours = tiffin.run();
            System.err.printf(
                    "%s: %s %s, Tiffin %s%n",
                    round < 0 ? "warm-up" : "round", peerName, rounded(theirs), rounded(ours));
            if (round >= 0) {
                comparison.peer().add(theirs);
                comparison.tiffin().add(ours);
            }
        }
        return comparison;
    }

    private static Map<String, String> rounded(Map<String, Double> figures) {
        Map<String, String> shown = new TreeMap<>();
        figures.forEach((name, value) -> shown.put(name, Comparison.number(value)));
        return shown;
    }
}
