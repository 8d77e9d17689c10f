package dev.tiffin.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tiffin.platform.json.Json;
import dev.tiffin.testing.ChildProcess;
import dev.tiffin.testing.Scratch;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.awaitility.core.ConditionFactory;

/**
 * One client at work in a program of its own language, with a queue and a balancer of its own. One scenario's thread owns it.
 *
 * <p>The program reads a JSON command from each line, as {@code {call, op, ...}}, and obeys it while it reads on. It answers with
 * a line {@code {call, value}} or {@code {call, error: {status, outcome, message}}}. The methods below give each {@code op} and its
 * fields. A payload, result or document is an object of numbers, which are texts on these lines and the language's own exact
 * types in the client. At the end of its input the program drains its worker and closes the client, and must then end by itself.
 *
 * <p>A worker has three handlers. {@code echo} returns its payload, {@code fail} fails its task with "it can never work", and
 * {@code hold} returns its payload after {@link #finish}, even if it is told to stop. Each prints {@code {event, id}} when it has
 * {@code started} and {@code returned}, and {@code hold} also when it is {@code stopped}.
 */
final class ClientDriver implements AutoCloseable {
    /** For whatever must not run out on a loaded machine. */
    static final Duration LONG = Duration.ofMinutes(1);

    static final String NAMESPACE = "numbers";

    record Failure(int status, String outcome, String message) {}

    /** A command whose answer may be still to come. */
    final class Call {
        private final int number;

        private Call(int number) {
            this.number = number;
        }

        boolean answered() {
            return answer().isPresent();
        }

        @CanIgnoreReturnValue
        JsonNode value() {
            JsonNode answer = awaitAnswer();
            assertThat(answer.has("value")).as("a value in %s", answer).isTrue();
            return answer.get("value");
        }

        Failure failure() {
            JsonNode answer = awaitAnswer();
            assertThat(answer.has("error")).as("an error in %s", answer).isTrue();
            JsonNode error = answer.get("error");
            return new Failure(
                    error.path("status").asInt(),
                    error.path("outcome").textValue(),
                    error.path("message").asText());
        }

        private JsonNode awaitAnswer() {
            until("the answer to call " + number, this::answered);
            return answer().orElseThrow();
        }

        private Optional<JsonNode> answer() {
            return output().stream()
                    .filter(line -> line.path("call").asInt() == number)
                    .findFirst();
        }
    }

    private final String queue = Scratch.unique("orders");
    private final StringBuilder input = new StringBuilder();
    private final FaultyBalancer balancer;
    private final ChildProcess program;
    private int calls;
    private int concurrency;

    ClientDriver(DriverProgram driver, FaultyBalancer balancer) {
        this.balancer = balancer;
        this.program =
                ChildProcess.startWithInput(driver.environment(), driver.command(), Scratch.folder(driver.client()));
    }

    /** Its queue, which is also the id of its customer. */
    String queue() {
        return queue;
    }

    FaultyBalancer balancer() {
        return balancer;
    }

    /** Sets what the client's function for the token gives from now on. */
    void token(String token) {
        send("token", Map.of("value", token)).value();
    }

    /** Replaces the client with a new one. */
    void connect(Duration deadline) {
        send("connect", Map.of("url", balancer.url(), "deadline_ms", deadline.toMillis()))
                .value();
    }

    /**
     * Gives the id. The fields may be {@code queue, id, numbers, dedupe_key, dedupe_until, timeout_ms, delay_ms, max_attempts,
     * priority, group, batch, track}, {@code debounce: {key, wait_ms, max_wait_ms}}, and {@code then} and {@code on_dead}, each
     * made by {@link #next}.
     */
    Call submit(String name, Map<String, ?> fields) {
        return send("submit", Map.of("queue", queue, "name", name, "numbers", Map.of()), fields);
    }

    void submit(String name, String id) {
        assertThat(submit(name, Map.of("id", id)).value().asText()).isEqualTo(id);
    }

    /** A task to follow another or a batch, with the same fields. */
    Map<String, Object> next(String name, Map<String, ?> fields) {
        Map<String, Object> task = new HashMap<>(Map.of("queue", queue, "name", name, "numbers", Map.of()));
        task.putAll(fields);
        return task;
    }

    /** What the task's latest handler got: {@code {priority, group, max_attempts, parent}}, with the bridge's fields in the parent. */
    JsonNode delivery(String id) {
        awaitEvent("started", id);
        return send("delivery", Map.of("id", id)).value();
    }

    /**
     * The op is {@code open_batch}, with {@code then} and {@code timeout_ms}; {@code close_batch}, with {@code tasks};
     * {@code batch_status}; or {@code abandon_batch}. Each gives {@code {state, tasks, done, dead}}.
     */
    Call onBatch(String op, String id, Map<String, ?> fields) {
        return send(op, Map.of("id", id), fields);
    }

    /** Gives the group's scheduled tasks that are due before the time, as {@code [{id, numbers, priority, run_at_ms}]}. */
    Call find(String group, Instant dueBefore) {
        return send("find", Map.of("queue", queue, "group", group, "due_before_ms", dueBefore.toEpochMilli()));
    }

    /** Gives the same as {@link #waitFor}. Like {@link #cancel}, it passes what {@link #find} has found in place of its id. */
    Call runNow(String id) {
        return send("run_now", Map.of("queue", queue, "id", id));
    }

    /** Gives {@code {state, attempts, error, then, on_dead}}, the last two of which are ids. */
    Call waitFor(String id, Duration timeout) {
        return send("wait", Map.of("queue", queue, "id", id, "timeout_ms", timeout.toMillis()));
    }

    /** Fails with 408 if the task has not ended, and with 409 if it is not done. */
    Call result(String id, Duration timeout) {
        return send("result", Map.of("queue", queue, "id", id, "timeout_ms", timeout.toMillis()));
    }

    /** Gives the same as {@link #waitFor}. */
    Call cancel(String id) {
        return send("cancel", Map.of("queue", queue, "id", id));
    }

    /** The one option is {@code if_version}. */
    Call put(Map<String, String> numbers, Map<String, ?> options) {
        return send("put", Map.of("customer", queue, "namespace", NAMESPACE, "numbers", numbers), options);
    }

    /** The one option is {@code idempotency_key}. */
    Call increment(Map<String, String> numbers, Map<String, ?> options) {
        return send("increment", Map.of("customer", queue, "namespace", NAMESPACE, "numbers", numbers), options);
    }

    /** A consistent read, which gives the document. */
    Call read() {
        return send("read", Map.of("customer", queue, "namespace", NAMESPACE));
    }

    /**
     * Starts a worker. The answer comes once it has drained, or is an error if it is refused at its start. The fields may be
     * {@code queue, drain_ms} and {@code max_run_ms}.
     */
    Call work(int handlers, Map<String, ?> fields) {
        concurrency += handlers;
        long ample = 5 * LONG.toMillis();
        return send(
                "work",
                Map.of("queue", queue, "concurrency", handlers, "drain_ms", ample, "max_run_ms", ample),
                fields);
    }

    /** Tells the latest worker to drain, and doesn't wait for it. */
    void drain() {
        send("drain", Map.of()).value();
    }

    /** Says for the task's running handler that it is making progress. */
    void extend(String id) {
        send("extend", Map.of("id", id)).value();
    }

    /** Lets the task's handlers return, now and from now on. */
    void finish(String id) {
        send("finish", Map.of("id", id)).value();
    }

    /** The ids of the tasks that have had this event, in order and with any repeats. */
    List<String> events(String event) {
        return output().stream()
                .filter(line -> line.path("event").asText().equals(event))
                .map(line -> line.path("id").asText())
                .toList();
    }

    void awaitEvent(String event, String id) {
        until(id + " " + event, () -> events(event).contains(id));
    }

    /** Checks what holds in every scenario: no more handlers ran at once than were allowed, and the program ends cleanly. */
    void end() {
        program.closeInput();
        patiently("the driver's end").until(() -> !program.isAlive());
        assertThat(program.exitCode()).as("the exit code").isZero();
        int running = 0;
        for (JsonNode line : output()) {
            String event = line.path("event").asText();
            running += event.equals("started") ? 1 : event.equals("returned") ? -1 : 0;
            assertThat(running).as("the handlers that ran at once").isLessThanOrEqualTo(concurrency);
        }
    }

    String transcript() {
        return "Commands:\n" + input + "Output:\n" + program.out() + "Errors:\n" + program.err();
    }

    @Override
    public void close() {
        program.close();
        balancer.close();
    }

    void until(String what, Callable<Boolean> condition) {
        patiently(what).until(() -> !program.isAlive() || condition.call());
        assertThat(program.isAlive()).as("the driver is alive").isTrue();
    }

    /** Scenarios run side by side, so none may take another thread's exception for its own. */
    private static ConditionFactory patiently(String what) {
        return await(what)
                .dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(25))
                .atMost(LONG.plusSeconds(15));
    }

    /** The numbers of a {@link Call}'s value, or of a node's own JSON, are these. Their digits may be laid out in any way. */
    static void assertNumbers(JsonNode actual, Map<String, String> expected) {
        assertThat(actual.fieldNames()).toIterable().containsExactlyInAnyOrderElementsOf(expected.keySet());
        expected.forEach((name, number) ->
                assertThat(new BigDecimal(actual.get(name).asText())).as(name).isEqualByComparingTo(number));
    }

    private Call send(String op, Map<String, ?> fields) {
        return send(op, fields, Map.of());
    }

    private Call send(String op, Map<String, ?> fields, Map<String, ?> overrides) {
        ObjectNode command = Json.object().put("call", ++calls).put("op", op);
        fields.forEach(command::putPOJO);
        overrides.forEach(command::putPOJO);
        String line = command.toString();
        input.append(line, 0, Math.min(line.length(), 200)).append('\n');
        program.writeLine(line);
        return new Call(calls);
    }

    private List<JsonNode> output() {
        String text = program.out();
        return text.substring(0, text.lastIndexOf('\n') + 1)
                .lines()
                .map(Json::parse)
                .toList();
    }
}
