package dev.tiffin.tasks.submit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.Debounce;
import dev.tiffin.platform.calls.TaskRequest;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.input.ResourceNames;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskCodec;
import dev.tiffin.tasks.model.TaskFlow;
import dev.tiffin.tasks.model.TaskFlow.NextTask;
import dev.tiffin.tasks.model.TaskRecord;
import dev.tiffin.tasks.model.TaskRecord.History;
import dev.tiffin.tasks.model.TaskRecord.Options;
import dev.tiffin.tasks.model.TaskRecord.Payload;
import dev.tiffin.tasks.queues.QueueRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/** Checks the tasks of one submit at the time {@code now}, whether they came as JSON or from Java code in this node. */
record TaskValidator(RequestLimits limits, long now) {
    private static final int MAX_HEADERS = 64;
    private static final int MAX_HEADER_BYTES = 16 << 10;
    private static final Set<String> TRACE_HEADERS = Set.of("traceparent", "tracestate");
    /** As much of a {@code tracestate} as W3C asks everyone to pass on. */
    private static final int USUAL_TRACE_LENGTH = 512;

    /** With the largest payload or result, a chain of this size still fits in a Kafka record. */
    private static final int MAX_CHAIN_BYTES = 384 << 10;

    /** A next task gets its own when it is submitted. */
    private static final History NOT_SUBMITTED = new History(0, 0, 0, 0, null);

    /** Returns the task as it will be stored. A refusal points at a field below {@code place}. */
    TaskRecord accept(String queue, TaskRequest task, RequestField place) {
        long token = SubmitIdGenerator.next(now);
        String id = id(task.id(), place, "id");
        TaskRecord accepted = record(
                queue, id != null ? id : SubmitIdGenerator.id(token), task, new History(now, token, 0, 0, null), place);
        if (accepted.flow().hasNextTask()) {
            checkChainSize(
                    Stream.concat(
                            Stream.ofNullable(accepted.flow().then()),
                            Stream.ofNullable(accepted.flow().onDead())),
                    place);
            checkNextTasksCanRun(accepted, dueAtOrNow(accepted), place);
        }
        return accepted;
    }

    /** {@code earliest} is the first moment at which the parent can end. */
    private void checkNextTasksCanRun(TaskRecord parent, Instant earliest, RequestField place) {
        checkCanRun(parent.flow().then(), earliest, place.get("then"));
        checkCanRun(parent.flow().onDead(), earliest, place.get("on_dead"));
    }

    private void checkCanRun(@Nullable NextTask next, Instant parentEnd, RequestField place) {
        if (next != null) {
            Instant due = ObjectUtils.max(
                    parentEnd.plus(requireNonNullElse(next.delay(), Duration.ZERO)), dueAtOrNow(next.task()));
            Instant end = next.task().options().expiresAt();
            if (end != null && end.toEpochMilli() > now && end.toEpochMilli() < due.toEpochMilli() - 1) {
                throw place.get("expires_at")
                        .refuse("is before the tasks ahead of it let it start, at " + due + ", so it could never run");
            }
            checkNextTasksCanRun(next.task(), due, place);
        }
    }

    private Instant dueAtOrNow(TaskRecord task) {
        return requireNonNullElse(task.options().dueAt(), Instant.ofEpochMilli(now));
    }

    /** For a task that follows something other than a task, and so must name its queue. */
    NextTask acceptNext(TaskRequest.Next next, String idSeed, RequestField place) {
        if (next.queue() == null) {
            throw place.get("queue").refuse("is required");
        }
        NextTask accepted = next(next.queue(), next.task(), idSeed, place);
        checkChainSize(Stream.of(accepted), place);
        return accepted;
    }

    private TaskRecord record(String queue, String id, TaskRequest task, History history, RequestField place) {
        return new TaskRecord(
                id,
                name(task.name(), place.get("name")),
                id(task.key(), place, "key"),
                headers(task.headers(), place),
                payload(task, place),
                options(task, place),
                history,
                flow(queue, id, task, place));
    }

    private TaskFlow flow(String queue, String id, TaskRequest task, RequestField place) {
        TaskRequest.Flow flow = task.flow();
        if (flow.equals(TaskRequest.Flow.NONE)) {
            return TaskFlow.NONE;
        }
        new TaskFlowValidator(limits).check(task, place);
        return new TaskFlow(
                flow.priority(),
                flow.group(),
                flow.dedupeUntil(),
                flow.debounce(),
                next(flow.then(), "then", queue, id, place),
                next(flow.onDead(), "on_dead", queue, id, place),
                flow.batch(),
                null,
                flow.track());
    }

    private @Nullable NextTask next(
            TaskRequest.@Nullable Next next, String field, String parentQueue, String parentId, RequestField parent) {
        return next == null
                ? null
                : next(
                        requireNonNullElse(next.queue(), parentQueue),
                        next.task(),
                        field + " " + parentQueue + " " + parentId,
                        parent.get(field));
    }

    /** Its id is settled now, so that every run of its parent, and every submit of its parent's id, gives the same one. */
    private NextTask next(String queue, TaskRequest task, String idSeed, RequestField place) {
        if (!ResourceNames.isValid(queue) || QueueRegistry.isSystem(queue)) {
            throw place.get("queue")
                    .refuse("must be a queue's name, and not one of Tiffin's own, but is " + Problems.quote(queue));
        }
        if (task.flow().batch() != null) {
            throw place.get("batch")
                    .refuse(
                            "can't be given in a next task, since the batch would wait for a member that may never come");
        }
        String given = id(task.id(), place, "id");
        String id = given != null
                ? given
                : UUID.nameUUIDFromBytes(idSeed.getBytes(UTF_8)).toString();
        TaskRecord record = record(queue, id, task, NOT_SUBMITTED, place);
        // A delay counts from its parent's end.
        return new NextTask(queue, task.delay(), task.delay() == null ? record : record.withDueAt(null));
    }

    private static void checkChainSize(Stream<NextTask> tasks, RequestField place) {
        long bytes = tasks.map(NextTask::task)
                .mapToLong(task ->
                        (long) TaskCodec.envelope(task).length + task.payload().bytes().length)
                .sum();
        if (bytes > MAX_CHAIN_BYTES) {
            throw place.refuseAsTooLarge(
                    "has next tasks of " + bytes + " bytes in all; the limit is " + MAX_CHAIN_BYTES);
        }
    }

    String name(String name, RequestField field) {
        field.checked(() -> limits.checkId("it", name));
        if (name.equals(TaskRecord.UNREADABLE)) {
            throw field.refuse("is reserved for records that are not tasks");
        }
        return name;
    }

    private @Nullable String id(@Nullable String id, RequestField place, String field) {
        return id == null ? null : place.get(field).checked(() -> limits.checkId("it", id));
    }

    private static Map<String, String> headers(Map<String, String> headers, RequestField place) {
        return headers.isEmpty()
                ? Map.of()
                : place.get("headers").checked(() -> {
                    Map<String, String> counted = countedAgainstLimits(headers);
                    if (counted.size() > MAX_HEADERS || Json.bytes(counted).length > MAX_HEADER_BYTES) {
                        throw Problems.tooLarge(
                                "it may hold " + MAX_HEADERS + " entries and " + MAX_HEADER_BYTES + " bytes");
                    }
                    return Collections.unmodifiableMap(headers);
                });
    }

    /** Those that count against a task's limits. A trace is added unasked, so one of a usual size must always fit. */
    private static Map<String, String> countedAgainstLimits(Map<String, String> headers) {
        Map<String, String> counted = new LinkedHashMap<>(headers);
        counted.entrySet()
                .removeIf(header -> TRACE_HEADERS.contains(header.getKey())
                        && header.getValue().length() <= USUAL_TRACE_LENGTH);
        return counted;
    }

    private Payload payload(TaskRequest task, RequestField place) {
        byte[] binary = task.binary();
        if (binary != null) {
            return new Payload(place.get("payload_base64").checked(() -> limits.checkSize("it", binary)), true);
        }
        JsonNode json = task.json();
        return json == null || json.isNull()
                ? new Payload(new byte[0], false)
                : new Payload(place.get("payload").checked(() -> limits.encodeDocument("it", json)), false);
    }

    private Options options(TaskRequest task, RequestField place) {
        // Java's times reach further than JSON's.
        Optional.ofNullable(task.runAt()).ifPresent(time -> place.get("run_at").checkYear(time));
        Optional.ofNullable(task.expiresAt())
                .ifPresent(time -> place.get("expires_at").checkYear(time));
        Instant due = dueAt(task, place);
        // One that has expired already is taken, as a retry of a submit may be, and ends as expired. The due time
        // may have been rounded up.
        long end = task.expiresAt() == null ? Long.MAX_VALUE : task.expiresAt().toEpochMilli();
        if (end > now && due != null && end < due.toEpochMilli() - 1) {
            throw place.get("expires_at").refuse("is before the task is due, at " + due + ", so it could never run");
        }
        if (task.expiresAt() != null && end > now && alwaysWaitsLongerThan(task, Duration.ofMillis(end - now))) {
            throw place.get("expires_at").refuse("is before the debounce's wait is over, so the task could never run");
        }
        String dedupeKey = id(task.dedupeKey(), place, "dedupe_key");
        if (task.timeout() != null) {
            place.get("timeout").checkRange(task.timeout(), QueueSpec.MIN_TIMEOUT, QueueSpec.MAX_TIMEOUT);
        }
        if (task.maxAttempts() != null) {
            place.get("max_attempts").checkRange(task.maxAttempts(), 1, QueueSpec.MAX_ATTEMPTS);
        }
        Instant later = due != null && due.toEpochMilli() > now ? due : null;
        return new Options(dedupeKey, later, task.expiresAt(), task.timeout(), task.maxAttempts());
    }

    /** With a {@code max_wait}, a task that joins an old burst may run at once. */
    private static boolean alwaysWaitsLongerThan(TaskRequest task, Duration time) {
        Debounce debounce = task.flow().debounce();
        return debounce != null
                && debounce.maxWait() == null
                && debounce.quiet().compareTo(time) > 0;
    }

    /** Rounded up to a whole millisecond, so that no task starts early. */
    private @Nullable Instant dueAt(TaskRequest task, RequestField place) {
        if (task.runAt() == null) {
            Duration delay = task.delay();
            return delay == null || delay.isZero()
                    ? null
                    : Instant.ofEpochMilli(now + 1).plus(delay);
        }
        if (task.delay() != null) {
            throw place.get("run_at").refuse("can't be given beside delay");
        }
        return task.runAt().plusNanos(999_999).truncatedTo(ChronoUnit.MILLIS);
    }
}
