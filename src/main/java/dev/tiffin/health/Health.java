package dev.tiffin.health;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;

/** The node's phase and its parts' conditions. Safe on any thread. */
public final class Health {

    public enum Phase {
        STARTING,
        READY,
        DRAINING
    }

    private final Map<String, Supplier<Condition>> parts = new ConcurrentSkipListMap<>();
    private volatile Phase phase = Phase.STARTING;

    /** The supplier must answer at once, from what it already knows. A part with several is up only if they all are. */
    public void watch(String part, Supplier<Condition> condition) {
        parts.merge(part, condition, (first, second) -> () -> {
            Condition known = first.get();
            return known.up() ? second.get() : known;
        });
    }

    public void enter(Phase next) {
        phase = next;
    }

    public Phase phase() {
        return phase;
    }

    public Map<String, Condition> parts() {
        Map<String, Condition> now = new LinkedHashMap<>();
        parts.forEach((part, condition) -> now.put(part, condition.get()));
        return now;
    }
}
