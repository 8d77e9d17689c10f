package dev.tiffin.tasks.submit;

import dev.tiffin.api.Debounce;
import dev.tiffin.api.DedupeUntil;
import dev.tiffin.platform.calls.TaskRequest;
import dev.tiffin.platform.input.DebounceTimes;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.input.RequestLimits;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Checks the values of one task's flow, and how they combine with its other fields. Each next task is checked apart. */
record TaskFlowValidator(RequestLimits limits) {
    private static final Duration MIN_TIME = Duration.ofMillis(1);
    private static final Duration MAX_DEDUPE_TIME = Duration.ofDays(365);

    /** A refusal points at a field below {@code place}. */
    void check(TaskRequest task, RequestField place) {
        TaskRequest.Flow flow = task.flow();
        checkId(flow.group(), place.get("group"));
        checkId(flow.batch(), place.get("batch"));
        if (flow.dedupeUntil() != null) {
            checkDedupeUntil(flow.dedupeUntil(), task, place.get("dedupe_until"));
        }
        if (flow.debounce() != null && flow.batch() != null) {
            throw place.get("debounce").refuse("can't be given beside batch, which counts on every member to run");
        }
        if (flow.debounce() != null) {
            checkDebounce(flow.debounce(), place.get("debounce"));
            checkDebounceCombines(task, place.get("debounce"));
        }
    }

    private static void checkDebounceCombines(TaskRequest task, RequestField field) {
        if (task.delay() != null || task.runAt() != null) {
            throw field.refuse("can't be given beside delay or run_at, since its wait says when the task is due");
        }
        if (task.dedupeKey() != null) {
            throw field.refuse("can't be given beside dedupe_key, which could drop the last task of a burst");
        }
    }

    private static void checkDedupeUntil(DedupeUntil until, TaskRequest task, RequestField field) {
        if (task.dedupeKey() == null) {
            throw field.refuse("says how long dedupe_key holds, so it needs one");
        }
        if (until instanceof DedupeUntil.Elapsed elapsed) {
            field.checkRange(elapsed.time(), MIN_TIME, MAX_DEDUPE_TIME);
        }
    }

    private void checkDebounce(Debounce debounce, RequestField field) {
        checkId(debounce.key(), field.get("key"));
        DebounceTimes.check(debounce.quiet(), debounce.maxWait(), field);
    }

    private void checkId(@Nullable String id, RequestField field) {
        if (id != null) {
            field.checked(() -> limits.checkId("it", id));
        }
    }
}
