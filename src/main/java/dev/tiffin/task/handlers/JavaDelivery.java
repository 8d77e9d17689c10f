package dev.tiffin.task.handlers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tiffin.api.Delivery;
import dev.tiffin.api.Outcome;
import dev.tiffin.api.TaskType;
import dev.tiffin.api.TiffinException;
import dev.tiffin.call.UserValues;
import dev.tiffin.task.core.Answer;
import dev.tiffin.task.core.Attempt;
import dev.tiffin.task.dispatch.Shift;
import dev.tiffin.wire.Durations;
import dev.tiffin.wire.Json;
import dev.tiffin.wire.Limits;
import dev.tiffin.wire.Problems;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** An attempt as a Java handler sees it, and the handler's answer as the scheduler takes it. */
final class JavaDelivery<T> implements Delivery<T> {
    private static final byte[] NO_PAYLOAD = "{}".getBytes(UTF_8);

    /** What the deliveries to one worker share. */
    record Setting(Shift shift, Limits limits, Clock clock) {}

    private final Attempt attempt;
    private final TaskType<T> type;
    private final T payload;
    private final Setting setting;
    private volatile Instant deadline;

    private JavaDelivery(Attempt attempt, TaskType<T> type, T payload, Setting setting) {
        this.attempt = attempt;
        this.type = type;
        this.payload = payload;
        this.setting = setting;
        this.deadline = attempt.firstDeadline();
    }

    /** Null if the attempt has been answered instead: it was stopped already, or its payload wasn't read. */
    static <T> @Nullable JavaDelivery<T> open(Attempt attempt, TaskType<T> type, Setting setting) {
        if (attempt.stopped()) {
            setting.shift().answer(Answer.of(attempt, Answer.Kind.RELEASE, null));
            return null;
        }
        byte[] bytes = attempt.task().payload().bytes();
        try {
            T payload = type.payloadType() == byte[].class
                    ? type.payloadType().cast(bytes.clone())
                    : Json.USER.readValue(bytes.length == 0 ? NO_PAYLOAD : bytes, type.payloadType());
            return new JavaDelivery<>(attempt, type, requireNonNull(payload, "it is null"), setting);
        } catch (IOException | RuntimeException | LinkageError e) {
            setting.shift()
                    .answer(Answer.of(
                            attempt,
                            Answer.Kind.FAIL,
                            "the payload is not a " + type.payloadType().getName() + ": " + Problems.describe(e)));
            return null;
        } catch (Throwable e) {
            // With no answer, a blocking handler's credit would never come back.
            setting.shift().answer(Answer.of(attempt, Answer.Kind.RETRY, ExceptionUtils.getStackTrace(e)));
            return null;
        }
    }

    void finish(@Nullable Outcome outcome) {
        if (outcome == null) {
            setting.shift()
                    .answer(Answer.of(attempt, Answer.Kind.RETRY, "the handler gave null instead of an outcome"));
            return;
        }
        Answer.Kind kind = switch (outcome.kind()) {
            case DONE -> Answer.Kind.DONE;
            case RETRY -> Answer.Kind.RETRY;
            case FAIL -> Answer.Kind.FAIL;
            case RELEASE -> Answer.Kind.RELEASE;
        };
        try {
            byte[] result = outcome.result()
                    .filter(kept -> attempt.task().tracked())
                    .map(value -> setting.limits().document("the result", UserValues.tree("the result", value)))
                    .orElse(null);
            Duration delay = outcome.delay()
                    .map(given -> ObjectUtils.min(given, Durations.MAX))
                    .orElse(null);
            setting.shift()
                    .answer(new Answer(attempt, kind, result, outcome.error().orElse(null), delay));
        } catch (TiffinException unkept) {
            // The work is done, so running it again would be the greater harm.
            setting.shift().answer(Answer.of(attempt, kind, unkept.getMessage()));
        }
    }

    void fail(Throwable failure) {
        setting.shift().answer(Answer.of(attempt, Answer.Kind.RETRY, ExceptionUtils.getStackTrace(failure)));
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
    public int attempt() {
        return attempt.number();
    }

    @Override
    public Instant deadline() {
        return deadline;
    }

    @Override
    public void extend() {
        Instant later = setting.clock().instant().plus(attempt.timeout());
        // A handler may call this in a tight loop.
        if (!attempt.stopped() && later.isAfter(deadline.plus(attempt.timeout().dividedBy(100)))) {
            deadline = later;
            setting.shift().answer(Answer.of(attempt, Answer.Kind.EXTEND, null));
        }
    }

    @Override
    public boolean stopRequested() {
        return attempt.stopped();
    }
}
