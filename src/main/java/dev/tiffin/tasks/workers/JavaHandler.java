package dev.tiffin.tasks.workers;

import dev.tiffin.api.Delivery;
import dev.tiffin.api.Outcome;
import dev.tiffin.api.TaskHandler;
import dev.tiffin.api.TaskType;
import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.calls.UserJson;
import dev.tiffin.platform.calls.UserValues;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Durations;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.telemetry.TraceHeaders;
import dev.tiffin.tasks.scheduler.WorkerAnswer;
import dev.tiffin.tasks.scheduler.WorkerAttempt;
import io.vertx.core.Future;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Runs an application's handler on an attempt, and gives the scheduler its outcome. Safe on any thread. */
public record JavaHandler<T>(
        TaskType<T> type,
        TaskHandler<T> handler,
        ToIntFunction<WorkerAttempt> maxAttempts,
        RequestLimits limits,
        Clock clock) {

    /** It answers whatever is thrown, since a blocking handler's credit would otherwise never come back. */
    public void run(WorkerAttempt attempt, Consumer<WorkerAnswer> answers) {
        if (attempt.stopped()) {
            answers.accept(WorkerAnswer.of(attempt, WorkerAnswer.Kind.RELEASE, null));
            return;
        }
        try {
            handle(attempt, answers).onComplete(answers::accept, failure -> answers.accept(retry(attempt, failure)));
        } catch (Throwable e) {
            answers.accept(retry(attempt, e));
        }
    }

    private Future<WorkerAnswer> handle(WorkerAttempt attempt, Consumer<WorkerAnswer> answers) throws Exception {
        Delivery<T> delivery;
        try {
            delivery = new JavaDelivery<>(
                    attempt,
                    maxAttempts.applyAsInt(attempt),
                    type,
                    read(attempt.task().payload().bytes()),
                    answers,
                    clock);
        } catch (IOException | RuntimeException | LinkageError e) {
            String error = "the payload is not a " + type.payloadType().getName() + ": " + Problems.describe(e);
            return Future.succeededFuture(WorkerAnswer.of(attempt, WorkerAnswer.Kind.FAIL, error));
        }
        Future<Outcome> outcome = TraceHeaders.within(attempt.headers(), () -> handler.handle(delivery));
        return (outcome == null ? Future.<Outcome>succeededFuture() : outcome).map(given -> answer(attempt, given));
    }

    private T read(byte[] payload) throws IOException {
        return UserJson.payload(type, payload, UserValues.CODEC);
    }

    private WorkerAnswer answer(WorkerAttempt attempt, @Nullable Outcome outcome) {
        if (outcome == null) {
            return WorkerAnswer.retry(attempt, "the handler gave null instead of an outcome", null);
        }
        WorkerAnswer.Kind kind = switch (outcome.kind()) {
            case DONE -> WorkerAnswer.Kind.DONE;
            case RETRY -> WorkerAnswer.Kind.RETRY;
            case FAIL -> WorkerAnswer.Kind.FAIL;
            case RELEASE -> WorkerAnswer.Kind.RELEASE;
        };
        Object result = outcome.result().orElse(null);
        if (result == null) {
            Optional<Duration> delay = outcome.delay().map(given -> ObjectUtils.min(given, Durations.MAX));
            return WorkerAnswer.of(attempt, kind, outcome.error().orElse(null), delay.orElse(null));
        }
        try {
            return WorkerAnswer.done(
                    attempt, () -> limits.encodeDocument("the result", UserValues.tree("the result", result)));
        } catch (TiffinException unkept) {
            // The work is done, so running it again would be the greater harm.
            return WorkerAnswer.of(attempt, kind, unkept.getMessage());
        }
    }

    private static WorkerAnswer retry(WorkerAttempt attempt, Throwable failure) {
        return WorkerAnswer.retry(attempt, ExceptionUtils.getStackTrace(failure), null);
    }
}
