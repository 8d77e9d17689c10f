package dev.tiffin.health;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.atomic.AtomicReference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds the last known condition of a dependency, and logs one line when it changes. */
public final class Probe {
    private static final Logger LOG = LoggerFactory.getLogger(Probe.class);

    private final String what;
    private final AtomicReference<Condition> condition = new AtomicReference<>(Condition.UP);

    public Probe(String what) {
        this.what = what;
    }

    public void succeeded() {
        if (!condition.getAndSet(Condition.UP).up()) {
            LOG.info("{} is back", what);
        }
    }

    public void failed(String detail) {
        if (condition.getAndSet(Condition.down(detail)).up()) {
            LOG.warn("{} is down: {}", what, detail);
        }
    }

    public Condition condition() {
        return requireNonNull(condition.get());
    }
}
