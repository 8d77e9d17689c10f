package dev.tiffin.testkit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.Delivery;
import dev.tiffin.api.HandlerModule;
import dev.tiffin.api.Handlers;
import dev.tiffin.api.Task;
import dev.tiffin.api.TaskParent;
import dev.tiffin.api.TaskType;
import dev.tiffin.api.ValueCodec;
import dev.tiffin.client.ConnectionFactory;
import dev.tiffin.client.TiffinConnection;
import dev.tiffin.platform.calls.CallResults;
import dev.tiffin.platform.calls.UserJson;
import dev.tiffin.platform.calls.UserValues;
import dev.tiffin.platform.config.Config;
import dev.tiffin.platform.config.RequestLimitKeys;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Durations;
import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.batches.Batch;
import dev.tiffin.tasks.model.QueueSpec;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tiffin with no broker, socket or thread. It applies a node's own rules to queues and documents in memory. Time stands
 * still, and no task runs, until the test calls {@link #runDueTasks} or {@link #advance}, or a client waits for a task.
 * Handlers then run one at a time, on that thread. Safe on any thread.
 */
public final class InMemoryTiffin implements AutoCloseable {
    private final Object lock = new Object();
    private final ValueCodec codec;
    private final ManualClock clock;
    private final InMemoryBridge bridge;
    private final TiffinConnection connection;

    /** Guarded by the lock. It needs Vert.x, so it is made only for a module. */
    private @Nullable ModuleHandlers modules;

    /** Its clock starts at the present. */
    public InMemoryTiffin() {
        this(UserJson.STANDARD);
    }

    /** For an application that gives its client a codec. */
    public InMemoryTiffin(ValueCodec codec) {
        this(codec, Instant.now());
    }

    /** For a test that must know the date. */
    public InMemoryTiffin(Instant start) {
        this(UserJson.STANDARD, start);
    }

    /** With both a codec and the time at which the clock starts. */
    public InMemoryTiffin(ValueCodec codec, Instant start) {
        this.codec = requireNonNull(codec, "codec");
        this.clock = new ManualClock(start);
        RequestLimits limits = RequestLimitKeys.from(new Config(RequestLimitKeys.KEYS));
        InMemoryTasks tasks = new InMemoryTasks(limits, clock);
        this.bridge = new InMemoryBridge(
                lock,
                limits,
                tasks,
                new InMemoryMetadata(limits, clock, tasks::notifyOf),
                new ManualDispatcher(lock, clock, tasks));
        this.connection =
                ConnectionFactory.over(new InMemoryTransport(bridge, clock, limits.bridgeMessageBytes()), codec);
    }

    /** Creates a queue with the default settings. */
    public InMemoryTiffin queue(String name) {
        return queue(name, "{}");
    }

    /** Creates or changes a queue. {@code settings} is the JSON of {@code PUT /v1/queues/NAME}, and needs no owner. */
    public InMemoryTiffin queue(String name, String settings) {
        synchronized (lock) {
            bridge.tasks().define(name, SettingsJson.ofQueue(settings));
        }
        return this;
    }

    /** Creates a namespace that takes any document. */
    public InMemoryTiffin namespace(String name) {
        return namespace(name, "{}");
    }

    /** As {@link #queue(String, String)}, for {@code PUT /v1/namespaces/NAME}. It needs no owner and no schema. */
    public InMemoryTiffin namespace(String name, String settings) {
        synchronized (lock) {
            bridge.metadata().define(name, SettingsJson.ofNamespace(settings));
        }
        return this;
    }

    /** The client to give to the code under test. */
    public TiffinConnection connection() {
        return connection;
    }

    /**
     * Registers handlers that were written for a node, and returns the clients that they got. It needs the libraries of
     * {@code dev.tiffin:tiffin}, as the module itself does.
     */
    public Handlers install(HandlerModule module) {
        ModuleHandlers handlers;
        synchronized (lock) {
            handlers = modules = modules == null ? new ModuleHandlers(bridge, clock) : modules;
        }
        handlers.register(module);
        return handlers;
    }

    /** The kit's time, for code under test that takes a clock. */
    public Clock clock() {
        return clock;
    }

    /** Runs every task that is due and has a handler, including those that the handlers submit. Time does not move. */
    public void runDueTasks() {
        advance(Duration.ZERO);
    }

    /** Moves time on, and runs each task, and each retry, at the time when it is due. */
    public void advance(Duration time) {
        if (time.isNegative() || time.compareTo(Durations.MAX) > 0) {
            throw new IllegalArgumentException("time cannot go back, or on by over a century: " + time);
        }
        bridge.dispatcher().run(time, () -> false);
    }

    /**
     * Every accepted submit of this type so far, in order, whether or not it has run. Each is read back from its JSON. That
     * includes those that followed another task or a batch, which also have their ids.
     */
    public <T> List<Task<T>> submitted(TaskType<T> type) {
        return submitted(type, new TaskType<?>[0]);
    }

    /** The same, with the types of the tasks under their {@code then} and {@code onDead}, which JSON doesn't keep. */
    public <T> List<Task<T>> submitted(TaskType<T> type, TaskType<?>... following) {
        List<TaskType<?>> known =
                Stream.concat(Stream.of(type), Stream.of(following)).toList();
        synchronized (lock) {
            return bridge.tasks().submitted(type.queue()).stream()
                    .filter(task -> task.path("name").asText().equals(type.name()))
                    .map(task -> SubmittedTasks.read(type, task, known, payloadCodec()))
                    .toList();
        }
    }

    /** The queue's dead letters, oldest first. */
    public List<DeadTask> deadLetters(String queue) {
        synchronized (lock) {
            return bridge.tasks().require(queue).deadLetters().stream()
                    .map(task -> new DeadTask(
                            task.id(),
                            task.name(),
                            task.history().failures(),
                            requireNonNullElse(task.history().lastError(), "")))
                    .toList();
        }
    }

    /** The task's first delivery, for a test that calls its handler itself. The payload has been through JSON. */
    public <T> Delivery<T> delivery(Task<T> task) {
        return delivery(task, 1);
    }

    /** As {@link #delivery(Task)}, for an attempt that counts from 1. The task is checked, but not submitted. */
    public <T> Delivery<T> delivery(Task<T> task, int attempt) {
        return delivery(task, attempt, Optional.empty());
    }

    /** As {@link #delivery(Task)}, for the {@code then} of a task that had this id and result. */
    public <T> Delivery<T> deliveryAfterDone(Task<T> task, String parentId, Object result) {
        byte[] json = UserJson.write("the result", result, payloadCodec());
        return deliveryAfter(task, Json.parse(UserJson.append(Json.object().put("id", parentId), "result", json)));
    }

    /** As {@link #delivery(Task)}, for the {@code onDead} of a task that had this id and error. */
    public <T> Delivery<T> deliveryAfterDeath(Task<T> task, String parentId, String error) {
        return deliveryAfter(task, Json.object().put("id", parentId).put("error", error));
    }

    /** As {@link #delivery(Task)}, for the callback of this batch. */
    public <T> Delivery<T> deliveryAfterBatch(Task<T> task, TaskParent.Batch batch) {
        ObjectNode parent = Json.MAPPER.valueToTree(batch);
        return deliveryAfter(task, parent.put("batch", batch.id()).without("id"));
    }

    private <T> Delivery<T> deliveryAfter(Task<T> task, JsonNode parent) {
        return delivery(task, 1, Optional.of(CallResults.parent(parent, payloadCodec())));
    }

    private <T> Delivery<T> delivery(Task<T> task, int attempt, Optional<TaskParent> parent) {
        String queue = task.type().queue();
        InMemoryTiffin scratch = new InMemoryTiffin(payloadCodec(), clock.instant()).queue(queue);
        Task<String> callback = TaskType.of(queue, "callback", String.class).task("");
        task.batch().ifPresent(batch -> scratch.connection.tasks().openBatch(batch, callback, Batch.MAX_TIMEOUT));
        String id = scratch.connection.tasks().submit(task);
        QueueSpec spec = scratch.bridge.tasks().require(queue).spec();
        Duration timeout = task.timeout().orElse(spec.timeout());
        return new DetachedDelivery<>(
                id,
                scratch.submitted(task.type()).get(0),
                attempt,
                task.maxAttempts().orElse(spec.maxAttempts()),
                clock.instant().plus(timeout),
                parent);
    }

    /** A node's codec is the standard one, with Vert.x's JSON types added. */
    private ValueCodec payloadCodec() {
        synchronized (lock) {
            return modules != null && codec.equals(UserJson.STANDARD) ? UserValues.CODEC : codec;
        }
    }

    /** Closes the connection, and the Vert.x that a module has asked for, if one has. Nothing else needs closing. */
    @Override
    public void close() {
        connection.close();
        ModuleHandlers handlers;
        synchronized (lock) {
            handlers = modules;
        }
        if (handlers != null) {
            handlers.close();
        }
    }
}
