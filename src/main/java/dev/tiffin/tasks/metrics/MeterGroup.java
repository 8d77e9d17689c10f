package dev.tiffin.tasks.metrics;

import dev.tiffin.platform.telemetry.NodeMetrics;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** Meters that share their labels, and leave the registry together. Safe on any thread. */
abstract class MeterGroup {
    private static final Duration[] BUCKETS = LongStream.of(5, 25, 100, 500, 2500, 10_000, 60_000, 600_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private final MeterRegistry registry;
    private final Tags labels;
    private final Collection<Meter> meters = new ConcurrentLinkedQueue<>();

    MeterGroup(MeterRegistry registry, Tags labels) {
        this.registry = registry;
        this.labels = labels;
    }

    AtomicLong gauge(String name) {
        return gauge(name, labels);
    }

    private AtomicLong gauge(String name, Tags tags) {
        AtomicLong value = new AtomicLong();
        add(Gauge.builder(name, value::get).tags(tags).register(registry));
        return value;
    }

    /** It is set in milliseconds, and shown in seconds. */
    AtomicLong ageGauge(String name) {
        return ageGauge(name, labels);
    }

    private AtomicLong ageGauge(String name, Tags tags) {
        AtomicLong millis = new AtomicLong();
        Supplier<Number> seconds = () -> millis.get() / 1000.0;
        add(Gauge.builder(name, seconds).baseUnit("seconds").tags(tags).register(registry));
        return millis;
    }

    Counter counter(String name) {
        return add(registry.counter(name, labels));
    }

    Function<String, Counter> counters(String name, String label) {
        return forEachValue(label, tags -> add(registry.counter(name, tags)));
    }

    Function<String, AtomicLong> gauges(String name, String label) {
        return forEachValue(label, tags -> gauge(name, tags));
    }

    Function<String, AtomicLong> ageGauges(String name, String label) {
        return forEachValue(label, tags -> ageGauge(name, tags));
    }

    /** A meter for each value of one more label, made when it is first asked for. */
    private <M> Function<String, M> forEachValue(String label, Function<Tags, M> register) {
        Map<String, M> byValue = new ConcurrentHashMap<>();
        Function<String, M> create = value -> register.apply(labels.and(label, value));
        return value -> {
            M known = byValue.get(value);
            return known != null ? known : byValue.computeIfAbsent(value, create);
        };
    }

    Timer histogram(String name) {
        Timer.Builder timer = Timer.builder(name).tags(labels).serviceLevelObjectives(BUCKETS);
        return add(timer.register(registry));
    }

    /** A further group with the same labels. */
    <G extends MeterGroup> G sibling(BiFunction<MeterRegistry, Tags, G> create) {
        return create.apply(registry, labels);
    }

    void remove() {
        meters.forEach(registry::remove);
    }

    private <M extends Meter> M add(M meter) {
        meters.add(meter);
        return meter;
    }

    /**
     * Further groups, one for each value of a label that users choose. Past {@code max} values, or once the node has no
     * permit left, the rest share the value {@link NodeMetrics#OTHER}.
     */
    final class ByLabel<G extends MeterGroup> {
        private final Map<String, G> groups = new ConcurrentHashMap<>();
        private final Function<String, G> create;
        private final int max;
        private final Semaphore permits;

        ByLabel(String label, int max, Semaphore permits, BiFunction<MeterRegistry, Tags, G> create) {
            this.max = max;
            this.permits = permits;
            this.create = value -> create.apply(registry, labels.and(label, value));
        }

        G get(String value) {
            G known = groups.get(value);
            return known != null ? known : add(value);
        }

        private synchronized G add(String value) {
            boolean own = groups.containsKey(value)
                    || (groups.size() < max && !value.equals(NodeMetrics.OTHER) && permits.tryAcquire());
            return groups.computeIfAbsent(own ? value : NodeMetrics.OTHER, create);
        }

        Collection<G> all() {
            return groups.values();
        }

        void retain(Set<String> values) {
            remove((value, group) -> !values.contains(value));
        }

        void removeIf(Predicate<G> unwanted) {
            remove((value, group) -> unwanted.test(group));
        }

        private synchronized void remove(BiPredicate<String, G> unwanted) {
            groups.forEach((value, group) -> {
                if (unwanted.test(value, group)) {
                    groups.remove(value);
                    group.remove();
                    permits.release(value.equals(NodeMetrics.OTHER) ? 0 : 1);
                }
            });
        }
    }
}
