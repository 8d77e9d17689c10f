package dev.tiffin.deploy;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A node's scrape, as a judge of whether PromQL names only what exists. */
final class ScrapedMetrics {
    private static final Pattern SERIES = Pattern.compile("(?m)^(\\w+)(?:\\{(.*)})? \\S+$");
    private static final Pattern LABEL = Pattern.compile("(\\w+)(=~|!~|!=|=)\"([^\"]*)\"");
    private static final Pattern GROUPING = Pattern.compile("\\b(?:by|on|without) ?\\(([^)]*)\\)");
    /** Any word that is no function, number or duration. */
    private static final Pattern SELECTOR =
            Pattern.compile("(?<![\\w:$.])([a-z_][\\w:]*+)(?!\\s*\\()(?:\\{((?:\"[^\"]*\"|[^}])*)})?");

    private static final Set<String> OPERATORS = Set.of("and", "or", "unless", "offset", "group_left");
    /** Prometheus adds these. */
    private static final Set<String> TARGET_LABELS = Set.of("job", "instance", "role");
    /** Their values are the users' to choose. */
    private static final Set<String> USER_LABELS = Set.of("job", "instance", "role", "queue", "owner");

    /** The values of each label of each metric. */
    private final Map<String, Map<String, Set<String>>> metrics = new HashMap<>();

    private final Set<String> recorded;

    ScrapedMetrics(String scrape, Collection<String> recorded) {
        this.recorded = Set.copyOf(recorded);
        SERIES.matcher(scrape + "\nup 1").results().forEach(series -> {
            Map<String, Set<String>> labels = metrics.computeIfAbsent(series.group(1), name -> new HashMap<>());
            LABEL.matcher(Objects.toString(series.group(2), ""))
                    .results()
                    .forEach(label -> labels.computeIfAbsent(label.group(1), name -> new HashSet<>())
                            .add(label.group(3)));
        });
    }

    /** The metrics, labels and exact label values of the query that the node lacks. */
    List<String> missingFrom(String query) {
        List<String> lacking = new ArrayList<>();
        Set<String> labels = new HashSet<>(TARGET_LABELS);
        for (var selector : SELECTOR.matcher(GROUPING.matcher(query).replaceAll(""))
                .results()
                .toList()) {
            String name = selector.group(1);
            if (recorded.contains(name)) {
                labels.addAll(USER_LABELS);
            } else if (metrics.containsKey(name)) {
                labels.addAll(metrics.get(name).keySet());
                LABEL.matcher(Objects.toString(selector.group(2), ""))
                        .results()
                        .filter(label -> !has(name, label.group(1), label.group(2), label.group(3)))
                        .forEach(label -> lacking.add(name + "{" + label.group() + "}"));
            } else if (!OPERATORS.contains(name)) {
                lacking.add(name);
            }
        }
        GROUPING.matcher(query)
                .results()
                .flatMap(group -> Stream.of(group.group(1).split(", ?")))
                .filter(label -> !labels.contains(label))
                .forEach(label -> lacking.add("by " + label));
        return lacking;
    }

    private boolean has(String metric, String label, String operator, String value) {
        Set<String> values = metrics.get(metric).get(label);
        return TARGET_LABELS.contains(label)
                || (values != null && (USER_LABELS.contains(label) || !operator.equals("=") || values.contains(value)));
    }
}
