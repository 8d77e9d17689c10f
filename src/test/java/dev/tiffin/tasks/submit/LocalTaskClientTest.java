package dev.tiffin.tasks.submit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.tiffin.api.Debounce;
import dev.tiffin.api.DedupeUntil;
import dev.tiffin.api.Priority;
import dev.tiffin.api.Task;
import dev.tiffin.api.TaskType;
import dev.tiffin.api.TiffinException;
import dev.tiffin.client.SubmitJson;
import dev.tiffin.platform.calls.UserValues;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.model.TaskRecord;
import java.math.BigDecimal;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A task from Java code in a node fares exactly as it would if a remote client had sent it as JSON. */
class LocalTaskClientTest {
    private static final Instant NOW = Instant.parse("2026-01-31T09:30:00Z");
    private static final Clock CLOCK = Clock.fixed(NOW, ZoneOffset.UTC);
    private static final RequestLimits LIMITS =
            new RequestLimits(100, 2, 20, 1000, 3, 10, 1000, 1000, Duration.ofSeconds(5));
    private static final TaskType<Object> COOK = TaskType.of("kitchen", "cook", Object.class);
    private static final Task<Object> PLAIN = COOK.task("dal").withId("a");
    private static final String LONG = "x".repeat(21);

    private static List<TaskRecord> local(List<Task<?>> tasks) {
        return new LocalTaskClient(null, null, null, null, null, null, LIMITS, CLOCK, false).accept(tasks);
    }

    private static List<TaskRecord> remote(List<Task<?>> tasks) {
        byte[] json = SubmitJson.tasks(tasks, UserValues.CODEC, Map.of());
        return new TaskParser(LIMITS, CLOCK)
                .parseAll("kitchen", RequestField.root(Json.parse("[" + new String(json, UTF_8) + "]")));
    }

    static Stream<Task<?>> accepted() {
        return Stream.of(
                PLAIN,
                PLAIN.withKey("k").withDedupeKey("d").withHeader("h", "é").withMaxAttempts(3),
                PLAIN.withDelay(Duration.ofNanos(1)).withTimeout(Duration.ofNanos(1_000_001)),
                PLAIN.withDelay(Duration.ZERO).withExpiresAt(Instant.EPOCH),
                PLAIN.withRunAt(NOW.plusNanos(1)).withExpiresAt(NOW.plusSeconds(1)),
                PLAIN.withRunAt(NOW.minusSeconds(1)),
                PLAIN.withPriority(Priority.HIGH).withGroup("é").withBatch("b").withTrack(true),
                PLAIN.withDedupeKey("d").withDedupeUntil(DedupeUntil.STARTED),
                PLAIN.withDedupeKey("d").withDedupeUntil(DedupeUntil.ENDED),
                PLAIN.withDedupeKey("d").withDedupeUntil(DedupeUntil.after(Duration.ofNanos(1_000_001))),
                PLAIN.withDebounce(Debounce.of("k", Duration.ofNanos(1)).withMaxWait(Duration.ofMinutes(1))),
                PLAIN.withThen(TaskType.of("bar", "pour", byte[].class)
                                .task(new byte[] {0, -1})
                                .withDelay(Duration.ofHours(1))
                                .withOnDead(PLAIN))
                        .withOnDead(COOK.task("é").withPriority(Priority.LOW)),
                COOK.task(new byte[] {0, -1}).withId("a"),
                COOK.task(Json.MAPPER.nullNode()).withId("a"),
                COOK.task(Map.of("price", new BigDecimal("1.10"))).withId("a"));
    }

    @ParameterizedTest
    @MethodSource("accepted")
    void theSameTaskIsStored(Task<?> task) {
        assertThat(local(List.of(task)))
                .usingRecursiveFieldByFieldElementComparatorIgnoringFields("history.token")
                .isEqualTo(remote(List.of(task)));
    }

    static Stream<Arguments> refused() {
        return Stream.of(
                arguments(PLAIN.withGroup(""), "/1/group must not be empty"),
                arguments(PLAIN.withBatch(LONG), "/1/batch is 21 bytes"),
                arguments(PLAIN.withDedupeUntil(DedupeUntil.ENDED), "/1/dedupe_until says how long dedupe_key holds"),
                arguments(
                        PLAIN.withDedupeKey("d").withDedupeUntil(DedupeUntil.after(Duration.ZERO)),
                        "/1/dedupe_until must be from 1ms"),
                arguments(
                        PLAIN.withDebounce(
                                Debounce.of("k", Duration.ofSeconds(2)).withMaxWait(Duration.ofSeconds(1))),
                        "/1/debounce/max_wait is below the wait of 2s"),
                arguments(PLAIN.withThen(PLAIN.withOnDead(PLAIN.withKey(LONG))), "/1/then/on_dead/key is 21 bytes"),
                arguments(
                        PLAIN.withThen(TaskType.of("tiffin.imports", "chunk", String.class)
                                .task("")),
                        "/1/then/queue must be a queue's name, and not one of Tiffin's own"),
                arguments(PLAIN.withId(""), "/1/id must not be empty"),
                arguments(PLAIN.withKey(LONG), "/1/key is 21 bytes; the limit is 20"),
                arguments(PLAIN.withDedupeKey(LONG), "/1/dedupe_key is 21 bytes"),
                arguments(
                        TaskType.of("kitchen", TaskRecord.UNREADABLE, String.class)
                                .task(""),
                        "/1/name is reserved"),
                arguments(PLAIN.withHeader("h", "x".repeat(17_000)), "/1/headers may hold 64 entries"),
                arguments(COOK.task("x".repeat(99)), "/1/payload is 101 bytes"),
                arguments(COOK.task(new byte[101]), "/1/payload_base64 is 101 bytes"),
                arguments(COOK.task(List.of(List.of(List.of()))), "/1/payload is nested deeper"),
                arguments(PLAIN.withDelay(Duration.ofSeconds(-1)), "the delay must be from 0s"),
                arguments(PLAIN.withDelay(Duration.ZERO).withRunAt(NOW), "/1/run_at can't be given beside delay"),
                arguments(PLAIN.withRunAt(Instant.MAX), "/1/run_at must be an RFC 3339 time"),
                arguments(
                        PLAIN.withExpiresAt(Instant.parse("-0001-12-31T00:00:00Z")),
                        "/1/expires_at must be an RFC 3339 time"),
                arguments(PLAIN.withDelay(Duration.ofHours(1)).withExpiresAt(NOW.plusSeconds(1)), "it could never run"),
                arguments(PLAIN.withTimeout(Duration.ZERO), "/1/timeout must be from 1ms to 30d"),
                arguments(PLAIN.withMaxAttempts(0), "/1/max_attempts must be a whole number from 1 to 1000000"));
    }

    @ParameterizedTest
    @MethodSource("refused")
    void theRefusalIsTheSame(Task<?> task, String detail) {
        assertSameRefusal(List.of(PLAIN, task), detail);
    }

    @Test
    void tooManyTasksAreRefused() {
        assertSameRefusal(List.of(PLAIN, PLAIN, PLAIN, PLAIN), "the request has 4 tasks; the limit is 3");
    }

    @Test
    void theCallerMayReuseItsArray() {
        byte[] payload = {1};
        TaskRecord accepted = local(List.of(COOK.task(payload))).get(0);
        payload[0] = 2;
        assertThat(accepted.payload().bytes()).containsExactly(1);
    }

    private static void assertSameRefusal(List<Task<?>> tasks, String detail) {
        TiffinException local = catchThrowableOfType(TiffinException.class, () -> local(tasks));
        TiffinException remote = catchThrowableOfType(TiffinException.class, () -> remote(tasks));
        assertThat(local).hasMessageContaining(detail).hasMessage(remote.getMessage());
        assertThat(local.status()).isEqualTo(remote.status());
        assertThat(local.errors()).isEqualTo(remote.errors());
    }
}
