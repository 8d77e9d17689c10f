package dev.tiffin.tasks.workers;

import dev.tiffin.api.Delivery;
import dev.tiffin.api.Priority;
import dev.tiffin.api.TaskParent;
import dev.tiffin.api.TaskType;
import dev.tiffin.platform.calls.CallResults;
import dev.tiffin.platform.calls.UserValues;
import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.scheduler.WorkerAnswer;
import dev.tiffin.tasks.scheduler.WorkerAttempt;
import java.time.Clock;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** An attempt as a Java handler sees it. Safe on any thread. */
final class JavaDelivery<T> implements Delivery<T> {
    private final WorkerAttempt attempt;
    private final int maxAttempts;
    private final TaskType<T> type;
    private final T payload;
    private final Consumer<WorkerAnswer> answers;
    private final Clock clock;
    private volatile Instant deadline;

    JavaDelivery(
            WorkerAttempt attempt,
            int maxAttempts,
            TaskType<T> type,
            T payload,
            Consumer<WorkerAnswer> answers,
            Clock clock) {
        this.attempt = attempt;
        this.maxAttempts = maxAttempts;
        this.type = type;
        this.payload = payload;
        this.answers = answers;
        this.clock = clock;
        this.deadline = attempt.firstDeadline();
    }

    @Override
    public String id() {
        return attempt.task().id();
    }

    @Override
    public TaskType<T> type() {
        return type;
    }

    @Override
    public T payload() {
        return payload;
    }

    @Override
    public Optional<String> key() {
        return Optional.ofNullable(attempt.task().key());
    }

    @Override
    public Map<String, String> headers() {
        return attempt.headers();
    }

    @Override
    public Priority priority() {
        return attempt.task().flow().priority();
    }

    @Override
    public Optional<String> group() {
        return Optional.ofNullable(attempt.task().flow().group());
    }

    @Override
    public Optional<TaskParent> parent() {
        return Optional.ofNullable(attempt.task().flow().parent())
                .map(json -> CallResults.parent(Json.parse(json), UserValues.CODEC));
    }

    @Override
    public int maxAttempts() {
        return maxAttempts;
    }

    @Override
    public int attempt() {
        return attempt.number();
    }

    @Override
    public Instant deadline() {
        return deadline;
    }

    @Override
    public void extend() {
        Instant later = clock.instant().plus(attempt.timeout());
        // A handler may call this in a tight loop.
        if (!attempt.stopped() && later.isAfter(deadline.plus(attempt.timeout().dividedBy(100)))) {
            deadline = later;
            answers.accept(WorkerAnswer.of(attempt, WorkerAnswer.Kind.EXTEND, null));
        }
    }

    @Override
    public boolean stopRequested() {
        return attempt.stopped();
    }
}
