package dev.tiffin.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.BatchStatus;
import dev.tiffin.api.BlockingTaskHandler;
import dev.tiffin.api.Debounce;
import dev.tiffin.api.DedupeUntil;
import dev.tiffin.api.Delivery;
import dev.tiffin.api.Outcome;
import dev.tiffin.api.Priority;
import dev.tiffin.api.Task;
import dev.tiffin.api.TaskQuery;
import dev.tiffin.api.TaskType;
import dev.tiffin.api.TaskWorker;
import dev.tiffin.api.TiffinException;
import dev.tiffin.api.TrackedTask;
import dev.tiffin.api.WaitingTask;
import dev.tiffin.api.WriteOption;
import dev.tiffin.client.TiffinConnection;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Runs the Java client for the scenarios, as a program on that client's jars alone. {@link ClientDriver} describes the commands. */
final class JavaScenarioDriver {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Map<String, CountDownLatch> gates = new ConcurrentHashMap<>();
    private final Map<String, Delivery<?>> deliveries = new ConcurrentHashMap<>();
    private final Map<String, WaitingTask> found = new ConcurrentHashMap<>();

    // Each command has a thread of its own.
    private volatile String token;
    private volatile TiffinConnection tiffin;
    private volatile CountDownLatch drain = new CountDownLatch(1);

    public static void main(String[] arguments) throws IOException {
        JavaScenarioDriver driver = new JavaScenarioDriver();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            JsonNode command = JSON.readTree(line);
            new Thread(() -> driver.obey(command)).start();
        }
        driver.drain.countDown();
        driver.tiffin.close();
    }

    private void obey(JsonNode command) {
        ObjectNode reply = JSON.createObjectNode().set("call", command.get("call"));
        try {
            reply.set("value", JSON.valueToTree(run(command)));
        } catch (TiffinException e) {
            reply.putObject("error")
                    .put("status", e.status())
                    .put("outcome", e.outcome().map(JavaScenarioDriver::word).orElse(null))
                    .put("message", e.getMessage());
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        System.out.println(reply);
    }

    private Object run(JsonNode command) throws InterruptedException {
        String queue = command.path("queue").asText();
        String id = command.path("id").asText();
        String customer = command.path("customer").asText();
        String namespace = command.path("namespace").asText();
        Duration timeout = millis(command, "timeout_ms");
        switch (command.get("op").asText()) {
            case "token" -> token = command.get("value").asText();
            case "connect" -> connect(command);
            case "submit" -> {
                return tiffin.tasks().submit(task(command));
            }
            case "wait" -> {
                return status(tiffin.tasks().waitFor(queue, id, timeout));
            }
            case "result" -> {
                return texts(tiffin.tasks().result(queue, id, Map.class, timeout));
            }
            case "cancel" -> {
                return status(
                        found.containsKey(id)
                                ? tiffin.tasks().cancel(found.get(id))
                                : tiffin.tasks().cancel(queue, id));
            }
            case "run_now" -> {
                return status(
                        found.containsKey(id)
                                ? tiffin.tasks().runNow(found.get(id))
                                : tiffin.tasks().runNow(queue, id));
            }
            case "find" -> {
                return find(queue, command);
            }
            case "delivery" -> {
                return delivery(deliveries.get(id));
            }
            case "open_batch" -> {
                return batch(tiffin.tasks().openBatch(id, task(command.get("then")), timeout));
            }
            case "close_batch" -> {
                return batch(tiffin.tasks().closeBatch(id, command.get("tasks").asLong()));
            }
            case "batch_status" -> {
                return batch(tiffin.tasks().batchStatus(id));
            }
            case "abandon_batch" -> {
                return batch(tiffin.tasks().abandonBatch(id));
            }
            case "put" -> tiffin.metadata().put(customer, namespace, numbers(command), options(command));
            case "increment" -> tiffin.metadata().increment(customer, namespace, numbers(command), options(command));
            case "read" -> {
                return texts(tiffin.metadata()
                        .readConsistent(customer)
                        .namespaces()
                        .get(namespace)
                        .as(Map.class));
            }
            case "work" -> work(queue, command);
            case "drain" -> drain.countDown();
            case "extend" -> deliveries.get(id).extend();
            case "finish" -> gate(id).countDown();
            default -> throw new IllegalArgumentException(command.toString());
        }
        return null;
    }

    private void connect(JsonNode command) {
        if (tiffin != null) {
            tiffin.close();
        }
        tiffin = TiffinConnection.builder(command.get("url").asText())
                .token(() -> token)
                .deadline(millis(command, "deadline_ms"))
                .build();
    }

    private void work(String queue, JsonNode command) throws InterruptedException {
        drain = new CountDownLatch(1);
        TaskWorker worker = tiffin.worker(queue)
                .handle(type(queue, "echo"), reported(task -> Outcome.done(task.payload())))
                .handle(type(queue, "fail"), reported(task -> Outcome.fail("it can never work")))
                .handle(type(queue, "hold"), reported(this::hold))
                .concurrency(command.get("concurrency").asInt())
                .maxRunTime(millis(command, "max_run_ms"))
                .start();
        try {
            // This client keeps trying after a refusal, so that a service can start. It gives the cause in its status.
            boolean accepted = false;
            while (!drain.await(20, TimeUnit.MILLISECONDS)) {
                accepted |= worker.status().attached();
                Optional<String> refusal = worker.status().problem().filter(why -> why.contains(" refused the "));
                if (!accepted && refusal.isPresent()) {
                    throw new TiffinException(0, refusal.get());
                }
            }
        } finally {
            worker.drain(millis(command, "drain_ms")).join();
        }
    }

    private JsonNode find(String queue, JsonNode command) {
        ArrayNode items = JSON.createArrayNode();
        TaskQuery query = TaskQuery.scheduled(queue)
                .group(command.get("group").asText())
                .dueBefore(Instant.ofEpochMilli(command.get("due_before_ms").asLong()));
        tiffin.tasks().find(query).forEach(task -> {
            found.put(task.id(), task);
            items.addObject()
                    .put("id", task.id())
                    .put("priority", word(task.priority()))
                    .put("run_at_ms", task.runAt().toEpochMilli())
                    .set("numbers", JSON.valueToTree(texts((Map<?, ?>) task.payload(type(queue, task.name())))));
        });
        return items;
    }

    private static JsonNode delivery(Delivery<?> task) {
        ObjectNode json = JSON.createObjectNode()
                .put("priority", word(task.priority()))
                .put("group", task.group().orElse(null))
                .put("max_attempts", task.maxAttempts());
        task.parent().ifPresent(parent -> {
            ObjectNode fields = json.putObject("parent");
            parent.id().ifPresent(id -> fields.put("id", id));
            parent.error().ifPresent(error -> fields.put("error", error));
            parent.result(Map.class).ifPresent(result -> fields.set("result", JSON.valueToTree(texts(result))));
            parent.batch()
                    .ifPresent(batch -> fields.put("batch", batch.id())
                            .put("tasks", batch.tasks())
                            .put("done", batch.done())
                            .put("dead", batch.dead())
                            .put("cancelled", batch.cancelled())
                            .put("expired", batch.expired()));
        });
        return json;
    }

    private static JsonNode batch(BatchStatus batch) {
        return JSON.createObjectNode()
                .put("state", word(batch.state()))
                .put("tasks", batch.tasks())
                .put("done", batch.done())
                .put("dead", batch.dead());
    }

    private Outcome hold(Delivery<Object> task) {
        while (true) {
            try {
                gate(task.id()).await();
                return Outcome.done(task.payload());
            } catch (InterruptedException e) {
                report(task.stopRequested() ? "stopped" : "interrupted", task);
            }
        }
    }

    private CountDownLatch gate(String id) {
        return gates.computeIfAbsent(id, absent -> new CountDownLatch(1));
    }

    private BlockingTaskHandler<Object> reported(BlockingTaskHandler<Object> handler) {
        return task -> {
            deliveries.put(task.id(), task);
            report("started", task);
            try {
                return handler.handle(task);
            } finally {
                report("returned", task);
            }
        };
    }

    private static void report(String event, Delivery<?> task) {
        System.out.println(JSON.createObjectNode().put("event", event).put("id", task.id()));
    }

    private static TaskType<Object> type(String queue, String name) {
        return TaskType.of(queue, name, Object.class);
    }

    private static Task<Object> task(JsonNode command) {
        Task<Object> task = type(
                        command.get("queue").asText(), command.get("name").asText())
                .task(numbers(command));
        for (Map.Entry<String, JsonNode> field : command.properties()) {
            JsonNode value = field.getValue();
            task = switch (field.getKey()) {
                case "id" -> task.withId(value.asText());
                case "dedupe_key" -> task.withDedupeKey(value.asText());
                case "dedupe_until" ->
                    task.withDedupeUntil(
                            DedupeUntil.Event.valueOf(value.asText().toUpperCase(Locale.ROOT)));
                case "timeout_ms" -> task.withTimeout(Duration.ofMillis(value.asLong()));
                case "delay_ms" -> task.withDelay(Duration.ofMillis(value.asLong()));
                case "max_attempts" -> task.withMaxAttempts(value.asInt());
                case "priority" ->
                    task.withPriority(Priority.valueOf(value.asText().toUpperCase(Locale.ROOT)));
                case "group" -> task.withGroup(value.asText());
                case "batch" -> task.withBatch(value.asText());
                case "track" -> task.withTrack(value.asBoolean());
                case "debounce" ->
                    task.withDebounce(Debounce.of(value.get("key").asText(), millis(value, "wait_ms"))
                            .withMaxWait(millis(value, "max_wait_ms")));
                case "then" -> task.withThen(task(value));
                case "on_dead" -> task.withOnDead(task(value));
                default -> task;
            };
        }
        return task;
    }

    private static WriteOption[] options(JsonNode command) {
        if (command.has("if_version")) {
            return new WriteOption[] {
                WriteOption.ifVersion(command.get("if_version").asLong())
            };
        }
        return command.has("idempotency_key")
                ? new WriteOption[] {
                    WriteOption.idempotencyKey(command.get("idempotency_key").asText())
                }
                : new WriteOption[0];
    }

    private static Map<String, BigDecimal> numbers(JsonNode command) {
        Map<String, BigDecimal> numbers = new TreeMap<>();
        command.get("numbers").forEachEntry((name, text) -> numbers.put(name, new BigDecimal(text.asText())));
        return numbers;
    }

    private static Map<String, String> texts(Map<?, ?> numbers) {
        Map<String, String> texts = new TreeMap<>();
        numbers.forEach((name, number) -> texts.put(name.toString(), number.toString()));
        return texts;
    }

    private static JsonNode status(TrackedTask task) {
        return JSON.createObjectNode()
                .put("state", word(task.state()))
                .put("attempts", task.attempts())
                .put("error", task.error().orElse(null))
                .put("then", task.then().map(TrackedTask.Next::id).orElse(null))
                .put("on_dead", task.onDead().map(TrackedTask.Next::id).orElse(null));
    }

    private static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    private static Duration millis(JsonNode command, String field) {
        return Duration.ofMillis(command.path(field).asLong());
    }
}
