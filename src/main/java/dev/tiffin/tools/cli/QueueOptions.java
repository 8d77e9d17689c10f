package dev.tiffin.tools.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.platform.json.Json;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A queue's settings, as {@code queue put} and {@code queue set} take them. */
final class QueueOptions {

    @Option(names = "--partitions", paramLabel = "N", description = "The most nodes that can share the queue.")
    private @Nullable Integer partitions;

    @Option(names = "--max-in-flight", paramLabel = "N", description = "The most tasks that run at once on a node.")
    private @Nullable Integer maxInFlight;

    @Option(names = "--max-backlog", paramLabel = "N", description = "Refuse submits while this many tasks wait.")
    private @Nullable Long maxBacklog;

    @Option(names = "--max-delayed", paramLabel = "N", description = "Refuse delayed submits while this many wait.")
    private @Nullable Long maxDelayed;

    @Option(names = "--timeout", paramLabel = "DURATION", description = "For one attempt, like 30s.")
    private @Nullable String timeout;

    @Option(names = "--max-attempts", paramLabel = "N", description = "Failures that make a task a dead letter.")
    private @Nullable Integer maxAttempts;

    @Option(names = "--backoff-min", paramLabel = "DURATION", description = "The pause before the first retry.")
    private @Nullable String backoffMin;

    @Option(names = "--backoff-max", paramLabel = "DURATION", description = "The longest pause before a retry.")
    private @Nullable String backoffMax;

    @Option(names = "--rate-limit", paramLabel = "RATE", description = "Tasks a second, for the whole fleet.")
    private @Nullable BigDecimal rateLimit;

    @Option(names = "--concurrency", paramLabel = "N", description = "The most tasks that run at once in the fleet.")
    private @Nullable Integer concurrency;

    @Option(names = "--group-concurrency", paramLabel = "N", description = "The same, for each group.")
    private @Nullable Integer groupConcurrency;

    @Option(names = "--group-rate-limit", paramLabel = "RATE", description = "Tasks a second, for each group.")
    private @Nullable BigDecimal groupRateLimit;

    @Option(
            names = "--group-weight",
            paramLabel = "GROUP=WEIGHT",
            description = "A group's share of the turns. Default: 1. Repeat it for more groups.")
    private @Nullable Map<String, BigDecimal> groupWeights;

    @Option(names = "--track", negatable = true, description = "Keep each task's state and result.")
    private @Nullable Boolean track;

    @Option(names = "--webhook", paramLabel = "URL", description = "Push the tasks to this URL.")
    private @Nullable String webhook;

    @Option(names = "--webhook-concurrency", paramLabel = "N", description = "The most pushes at once from a node.")
    private @Nullable Integer webhookConcurrency;

    @Option(
            names = "--submit-to",
            split = ",",
            paramLabel = "CLUSTER=WEIGHT",
            description = "The Kafka clusters that get new tasks. Under 'set', one left out keeps its weight.")
    private @Nullable Map<String, Integer> submitTo;

    @Option(names = "--consume-from", split = ",", paramLabel = "CLUSTER", description = "The clusters that are read.")
    private @Nullable List<String> consumeFrom;

    @Option(names = "--force", description = "Allow more partitions, which breaks key order for the waiting tasks.")
    boolean force;

    ObjectNode json() {
        ObjectNode queue = Json.object();
        CommandInput.put(queue, "partitions", partitions);
        CommandInput.put(queue, "max_in_flight", maxInFlight);
        CommandInput.put(queue, "max_backlog", maxBacklog);
        CommandInput.put(queue, "max_delayed", maxDelayed);
        CommandInput.put(queue, "timeout", timeout);
        CommandInput.put(queue, "max_attempts", maxAttempts);
        CommandInput.put(queue, "rate_limit", rateLimit);
        CommandInput.put(queue, "concurrency", concurrency);
        CommandInput.put(queue, "track", track);
        CommandInput.nest(queue, "groups", "concurrency", groupConcurrency);
        CommandInput.nest(queue, "groups", "rate_limit", groupRateLimit);
        if (groupWeights != null) {
            groupWeights.forEach(queue.withObjectProperty("groups").putObject("weights")::put);
        }
        CommandInput.nest(queue, "backoff", "min", backoffMin);
        CommandInput.nest(queue, "backoff", "max", backoffMax);
        CommandInput.nest(queue, "webhook", "url", webhook);
        CommandInput.nest(queue, "webhook", "concurrency", webhookConcurrency);
        CommandInput.nest(queue, "clusters", "submit", submitTo);
        CommandInput.nest(queue, "clusters", "consume", consumeFrom);
        return queue;
    }
}
