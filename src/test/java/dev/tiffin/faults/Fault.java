package dev.tiffin.faults;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** One fault of a run's plan. {@code target} picks among the three of its kind. */
record Fault(int number, Kind kind, int target, Duration lasts) {
    enum Part {
        NODE,
        WORKER,
        BROKER,
        STORE
    }

    enum Kind {
        NODE_KILL(Part.NODE, 4),
        NODE_FREEZE(Part.NODE, 14),
        NODE_RESTART(Part.NODE, 1),
        WORKER_KILL(Part.WORKER, 4),
        WORKER_FREEZE(Part.WORKER, 14),
        WORKER_RESTART(Part.WORKER, 1),
        BROKER_KILL(Part.BROKER, 4),
        BROKER_FREEZE(Part.BROKER, 10),
        BROKER_RESTART(Part.BROKER, 1),
        /** Two at once, which leaves no quorum. */
        QUORUM_KILL(Part.BROKER, 2),
        STORE_CUT(Part.STORE, 8),
        STORE_SLOW(Part.STORE, 8),
        STORE_LOST_REPLIES(Part.STORE, 8),
        STORE_ERRORS(Part.STORE, 8);

        final Part part;
        /** Freezes reach past the ten seconds of a consumer's session and of a silent socket. */
        private final int mostSeconds;

        Kind(Part part, int mostSeconds) {
            this.part = part;
            this.mostSeconds = mostSeconds;
        }

        /** Starting a JVM takes a core for many seconds. */
        boolean startsJvm() {
            return switch (this) {
                case NODE_KILL, NODE_RESTART, BROKER_KILL, BROKER_RESTART, QUORUM_KILL -> true;
                default -> false;
            };
        }
    }

    /** The kinds are dealt from a shuffled deck, so that even a short run has each of them. */
    static List<Fault> plan(long seed, int count, Collection<Kind> kinds) {
        Random random = new Random(seed);
        List<Kind> deck = new ArrayList<>(kinds);
        List<Fault> faults = new ArrayList<>();
        for (int number = 0; number < count; number++) {
            if (number % deck.size() == 0) {
                Collections.shuffle(deck, random);
            }
            Kind kind = deck.get(number % deck.size());
            faults.add(new Fault(
                    number, kind, random.nextInt(3), Duration.ofMillis(random.nextInt(500, kind.mostSeconds * 1000))));
        }
        return faults;
    }
}
