package dev.tiffin.testkit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.Task;
import dev.tiffin.client.SubmitJson;
import dev.tiffin.documents.model.ChangeTask;
import dev.tiffin.documents.model.DocumentChange;
import dev.tiffin.documents.model.Namespace;
import dev.tiffin.platform.calls.UserJson;
import dev.tiffin.platform.config.Config;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.telemetry.TraceFields;
import dev.tiffin.tasks.model.ChainLink;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskFlow.NextTask;
import dev.tiffin.tasks.model.TaskFlowJson;
import dev.tiffin.tasks.model.TaskOutcome;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.model.TaskStatus;
import dev.tiffin.tasks.queues.QueueRegistry;
import dev.tiffin.tasks.queues.QueueSpecJson;
import dev.tiffin.tasks.queues.TaskSettings;
import dev.tiffin.tasks.status.TaskStatusView;
import dev.tiffin.tasks.submit.SubmitIdGenerator;
import dev.tiffin.tasks.submit.TaskParser;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The queues, and the calls that a client makes on their tasks. Guarded by the kit's lock. */
final class InMemoryTasks {
    private final TaskSettings settings = TaskSettings.from(new Config(TaskSettings.KEYS));
    private final RequestLimits limits;
    private final Clock clock;
    private final TaskParser parser;
    private final Map<String, InMemoryQueue> queues = new LinkedHashMap<>();
    private final Map<String, List<JsonNode>> submittedByQueue = new HashMap<>();
    private final Map<String, ArrayNode> changesByQueue = new HashMap<>();
    private final InMemoryBatches batches;
    /** The tasks that follow others. They wait here for the next dispatch, and for their queues to exist. */
    private final List<Forwarded> forwarded = new ArrayList<>();

    private record Forwarded(NextTask next, TaskRecord task) {}

    InMemoryTasks(RequestLimits limits, Clock clock) {
        this.limits = limits;
        this.clock = clock;
        // A node adds a millisecond to a delay, for the part of one that its clock hides. This clock hides none.
        this.parser = new TaskParser(limits, Clock.offset(clock, Duration.ofMillis(-1)));
        this.batches = new InMemoryBatches(limits, clock, (callback, parent) -> forward(callback, parent, Map.of()));
    }

    InMemoryBatches batches() {
        return batches;
    }

    private void taskEnded(TaskRecord task, TaskOutcome outcome) {
        ChainLink.after(task, outcome).ifPresent(link -> forward(link.next(), link.parent(), task.headers()));
        batches.taskEnded(task, outcome);
    }

    private void forward(NextTask next, byte[] parent, Map<String, String> trace) {
        long now = parser.clock().millis();
        Map<String, String> headers = TraceFields.inherit(next.task().headers(), trace);
        forwarded.add(new Forwarded(next, next.submitted(now, SubmitIdGenerator.next(now), parent, headers)));
    }

    private boolean hasQueue(Forwarded task) {
        return queues.containsKey(task.next.queue());
    }

    void submitForwarded() {
        List<Forwarded> ready = forwarded.stream().filter(this::hasQueue).toList();
        forwarded.removeIf(this::hasQueue);
        for (Forwarded each : ready) {
            require(each.next.queue()).submit(each.task);
            submittedByQueue
                    .computeIfAbsent(each.next.queue(), name -> new ArrayList<>())
                    .add(Json.parse(Json.bytes(TaskFlowJson.of(each.next))));
        }
    }

    /** Has every queue do all that is due. */
    void dispatch() {
        do {
            submitForwarded();

            queues.values().forEach(InMemoryQueue::dispatch);
        } while (forwarded.stream().anyMatch(this::hasQueue));
    }

    void define(String name, JsonNode given) {
        Optional<InMemoryQueue> known = find(QueueRegistry.requireUserQueue(name));
        QueueSpecJson json = new QueueSpecJson(settings, limits, Set.of("main"));
        QueueSpec spec = json.put(name, given, known.map(InMemoryQueue::spec).orElse(null));
        ObjectNode unlimited = QueueSpecJson.write(spec);
        unlimited.findParents("rate_limit").forEach(limited -> ((ObjectNode) limited).remove("rate_limit"));
        QueueSpec modelled = json.put(name, unlimited, spec);
        known.ifPresentOrElse(
                queue -> queue.scheduler().configure(modelled, clock.millis()),
                () -> queues.put(name, new InMemoryQueue(modelled, clock, settings.retention(), this::taskEnded)));
        submitChanges(name);
    }

    /** As on a node, the task waits if its queue doesn't exist yet. */
    void notifyOf(Namespace.Subscription subscriber, DocumentChange change) {
        Task<JsonNode> task = ChangeTask.of(subscriber, change.taskPayload());
        changesByQueue
                .computeIfAbsent(subscriber.queue(), queue -> Json.array())
                .add(Json.parse(SubmitJson.tasks(List.of(task), UserJson.STANDARD, Map.of())));
        submitChanges(subscriber.queue());
    }

    private void submitChanges(String queue) {
        if (queues.containsKey(queue) && changesByQueue.containsKey(queue)) {
            submit(queue, RequestField.root(changesByQueue.remove(queue)));
        }
    }

    Collection<InMemoryQueue> queues() {
        return queues.values();
    }

    Optional<InMemoryQueue> find(String name) {
        return Optional.ofNullable(queues.get(name));
    }

    InMemoryQueue require(String name) {
        return find(name)
                .orElseThrow(() -> Problems.notFound("there is no queue " + Problems.quote(name)
                        + "; create it with InMemoryTiffin.queue(\"" + name + "\")"));
    }

    /** Returns the ids. */
    List<String> submit(String queueName, RequestField tasks) {
        QueueRegistry.requireUserQueue(queueName);
        List<TaskRecord> parsed = parser.parseAll(queueName, tasks);
        InMemoryQueue queue = require(queueName);
        parsed.forEach(batches::admit);
        parsed.forEach(queue::submit);
        tasks.json().forEach(submittedByQueue.computeIfAbsent(queueName, name -> new ArrayList<>())::add);
        return parsed.stream().map(TaskRecord::id).toList();
    }

    /** As their submitters sent them. */
    List<JsonNode> submitted(String queueName) {
        require(queueName);
        submitForwarded();
        return List.copyOf(submittedByQueue.getOrDefault(queueName, List.of()));
    }

    TaskStatusView status(String queueName, String id) {
        InMemoryQueue queue = require(QueueRegistry.requireUserQueue(queueName));
        TaskStatus status = queue.statuses().get(id).orElseThrow(() -> TaskStatusView.unknown(queue.spec(), id));
        return TaskStatusView.of(queue.spec(), id, status, clock.millis());
    }

    InMemorySearch search(String queueName) {
        return new InMemorySearch(require(QueueRegistry.requireUserQueue(queueName)), clock);
    }
}
