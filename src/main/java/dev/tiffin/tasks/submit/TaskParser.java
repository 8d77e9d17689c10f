package dev.tiffin.tasks.submit;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.Debounce;
import dev.tiffin.api.DedupeUntil;
import dev.tiffin.api.Priority;
import dev.tiffin.api.Task;
import dev.tiffin.platform.calls.SubmitRules;
import dev.tiffin.platform.calls.TaskRequest;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskFlow.NextTask;
import dev.tiffin.tasks.model.TaskRecord;
import java.time.Clock;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.ArrayUtils;

/** Reads tasks from JSON, and has {@link TaskValidator} check them. Safe on any thread. */
public record TaskParser(RequestLimits limits, Clock clock) {
    private static final String[] FIELDS =
            ("name payload payload_base64 id key dedupe_key headers delay run_at expires_at timeout max_attempts"
                            + " priority group dedupe_until debounce then on_dead batch track")
                    .split(" ");
    private static final String[] NEXT_FIELDS = ArrayUtils.add(FIELDS, "queue");

    /** One task for this queue, or an array of them. */
    public List<TaskRecord> parseAll(String queue, RequestField tasks) {
        if (!tasks.json().isArray()) {
            return List.of(parseOne(queue, tasks));
        }
        limits.checkEntryCount("tasks", tasks.json().size());
        TaskValidator validator = validator();
        return tasks.list(task -> validator.accept(queue, request(task), task));
    }

    public TaskRecord parseOne(String queue, RequestField task) {
        return validator().accept(queue, request(task), task);
    }

    /** A task to submit later, which must name its queue. If it has no id, it gets one made from {@code idSeed}. */
    public NextTask parseNext(RequestField task, String idSeed) {
        checkNextTaskCount(task);
        return validator().acceptNext(next(task), idSeed, task);
    }

    /** The same for a task from Java code in the node. A refusal points below {@code place}. */
    public NextTask acceptNext(Task<?> task, String idSeed, RequestField place) {
        return validator().acceptNext(TaskRequest.Next.of(task), idSeed, place);
    }

    public String parseName(RequestField name) {
        return validator().name(name.text(), name);
    }

    private TaskValidator validator() {
        return new TaskValidator(limits, clock.millis());
    }

    private static TaskRequest request(RequestField task) {
        checkNextTaskCount(task);
        return fields(task.object(FIELDS));
    }

    private static TaskRequest.Next next(RequestField task) {
        task.object(NEXT_FIELDS);
        return new TaskRequest.Next(
                task.get("queue").optional(RequestField::text).orElse(null), fields(task));
    }

    /** It comes first, since it bounds the depth of the recursion. */
    private static void checkNextTaskCount(RequestField task) {
        if (countNextTasks(task.json()) > SubmitRules.MAX_NEXT_TASKS) {
            throw SubmitRules.tooManyNextTasks();
        }
    }

    private static int countNextTasks(JsonNode task) {
        JsonNode then = task.path("then");
        JsonNode onDead = task.path("on_dead");
        return (then.isObject() ? 1 + countNextTasks(then) : 0) + (onDead.isObject() ? 1 + countNextTasks(onDead) : 0);
    }

    private static TaskRequest fields(RequestField task) {
        RequestField json = task.get("payload");
        return new TaskRequest(
                task.get("name").text(),
                task.get("id").optional(RequestField::idText).orElse(null),
                task.get("key").optional(RequestField::idText).orElse(null),
                task.get("dedupe_key").optional(RequestField::idText).orElse(null),
                task.get("headers")
                        .optional(headers -> headers.map(RequestField::text))
                        .orElse(Map.of()),
                json.isPresent() ? json.json() : null,
                task.get("payload_base64")
                        .optional(binary -> decode(binary, json))
                        .orElse(null),
                task.get("delay").optional(RequestField::duration).orElse(null),
                task.get("run_at").optional(RequestField::time).orElse(null),
                task.get("expires_at").optional(RequestField::time).orElse(null),
                task.get("timeout").optional(RequestField::duration).orElse(null),
                task.get("max_attempts")
                        .optional(count -> count.integer(1, QueueSpec.MAX_ATTEMPTS))
                        .orElse(null),
                flow(task));
    }

    private static TaskRequest.Flow flow(RequestField task) {
        return new TaskRequest.Flow(
                task.get("priority")
                        .optional(level -> level.oneOf(Priority.class))
                        .orElse(Priority.NORMAL),
                task.get("group").optional(RequestField::idText).orElse(null),
                task.get("dedupe_until").optional(TaskParser::dedupeUntil).orElse(null),
                task.get("debounce").optional(TaskParser::debounce).orElse(null),
                task.get("then").optional(TaskParser::next).orElse(null),
                task.get("on_dead").optional(TaskParser::next).orElse(null),
                task.get("batch").optional(RequestField::idText).orElse(null),
                task.get("track").optional(RequestField::bool).orElse(false));
    }

    public static DedupeUntil dedupeUntil(RequestField field) {
        String text = field.text();
        if (text.equals("started") || text.equals("ended")) {
            return field.oneOf(DedupeUntil.Event.class);
        }
        if (text.isEmpty() || !Character.isDigit(text.charAt(0))) {
            throw field.refuse("must be started, ended or a duration like 10m, not " + Problems.quote(text));
        }
        return DedupeUntil.after(field.duration());
    }

    public static Debounce debounce(RequestField field) {
        field.object("key", "wait", "max_wait");
        return new Debounce(
                field.get("key").idText(),
                field.get("wait").duration(),
                field.get("max_wait").optional(RequestField::duration).orElse(null));
    }

    private static byte[] decode(RequestField binary, RequestField json) {
        if (json.isPresent()) {
            throw binary.refuse("can't be given beside payload");
        }
        try {
            return Base64.getDecoder().decode(binary.text());
        } catch (IllegalArgumentException e) {
            throw binary.refuse("is not base64: " + Problems.describe(e));
        }
    }
}
