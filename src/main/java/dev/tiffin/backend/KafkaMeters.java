package dev.tiffin.backend;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.DoubleStream;
import org.apache.kafka.common.metrics.KafkaMetric;
import org.apache.kafka.common.metrics.MetricsReporter;

/**
 * Kafka's own figures, added up over a cluster's clients. Micrometer's binder would give each of a node's hundreds of
 * consumers a thread and hundreds of series.
 */
public final class KafkaMeters implements MeterBinder {
    private static final String REPORTERS = "metric.reporters";
    private static final String SELF = KafkaMeters.class.getName();
    private static final Map<String, List<String>> KEPT = Map.of(
            "producer-metrics",
            List.of(
                    "record-send-total",
                    "record-retry-total",
                    "record-error-total",
                    "outgoing-byte-total",
                    "buffer-available-bytes",
                    "request-latency-max",
                    "produce-throttle-time-max",
                    "connection-count"),
            "consumer-metrics",
            List.of("connection-count"),
            "consumer-fetch-manager-metrics",
            List.of("records-consumed-total", "bytes-consumed-total"),
            "consumer-coordinator-metrics",
            List.of(
                    "commit-total",
                    "commit-latency-max",
                    "rebalance-total",
                    "failed-rebalance-total",
                    "assigned-partitions"));

    private final String cluster;
    private final Map<String, Figure> figures = new HashMap<>();

    KafkaMeters(String cluster) {
        this.cluster = cluster;
        KEPT.forEach((group, names) -> names.forEach(name -> figures.put(
                group + name,
                new Figure(("kafka-" + group.substring(0, group.indexOf('-')) + "-" + name).replace('-', '.')))));
    }

    /** Makes the client with these properties report here, as well as wherever it did. */
    void follow(Map<String, Object> properties) {
        Object others = properties.getOrDefault(REPORTERS, "org.apache.kafka.common.metrics.JmxReporter");
        properties.put(REPORTERS, Reporter.class.getName() + (others.toString().isBlank() ? "" : "," + others));
        properties.put(SELF, this);
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        Tags tags = Tags.of("cluster", cluster);
        for (Figure figure : figures.values()) {
            if (figure.counts()) {
                FunctionCounter.builder(figure.name, figure, Figure::total)
                        .tags(tags)
                        .register(registry);
            } else if (figure.name.endsWith(".max")) {
                registry.gauge(
                        figure.name + ".seconds",
                        tags,
                        figure,
                        millis -> millis.values().max().orElse(0) / 1000);
            } else {
                registry.gauge(figure.name, tags, figure, each -> each.values().sum());
            }
        }
    }

    private static final class Figure {
        final String name;
        final Set<KafkaMetric> clients = ConcurrentHashMap.newKeySet();

        /** What closed clients had counted. */
        private double past;

        Figure(String name) {
            this.name = name;
        }

        boolean counts() {
            return name.endsWith(".total");
        }

        DoubleStream values() {
            return clients.stream().mapToDouble(Figure::value).filter(Double::isFinite);
        }

        synchronized double total() {
            return past + values().sum();
        }

        synchronized void remove(KafkaMetric metric) {
            if (clients.remove(metric) && counts()) {
                past += value(metric);
            }
        }

        private static double value(KafkaMetric metric) {
            return ((Number) metric.metricValue()).doubleValue();
        }
    }

    /** Kafka makes one for each client. */
    public static final class Reporter implements MetricsReporter {
        private final Map<KafkaMetric, Figure> own = new ConcurrentHashMap<>();
        private Map<String, Figure> figures = Map.of();

        @Override
        public void configure(Map<String, ?> properties) {
            figures = ((KafkaMeters) requireNonNull(properties.get(SELF))).figures;
        }

        @Override
        public void init(List<KafkaMetric> metrics) {
            metrics.forEach(this::metricChange);
        }

        @Override
        public void metricChange(KafkaMetric metric) {
            Figure figure = figures.get(
                    metric.metricName().group() + metric.metricName().name());
            if (figure != null && !metric.metricName().tags().containsKey("topic")) {
                own.put(metric, figure);
                figure.clients.add(metric);
            }
        }

        @Override
        public void metricRemoval(KafkaMetric metric) {
            Optional.ofNullable(own.remove(metric)).ifPresent(figure -> figure.remove(metric));
        }

        @Override
        public void close() {
            own.keySet().forEach(this::metricRemoval);
        }
    }
}
