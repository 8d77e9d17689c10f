package dev.tiffin.testkit;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TaskWorker;
import dev.tiffin.api.TiffinException;
import dev.tiffin.api.WorkerStatus;
import dev.tiffin.client.transport.DeliveryControl;
import dev.tiffin.client.transport.WorkerSpec;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.json.Durations;
import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.scheduler.Worker;
import dev.tiffin.tasks.scheduler.WorkerAnswer;
import dev.tiffin.tasks.scheduler.WorkerAttempt;
import dev.tiffin.tasks.workers.DeliveryJson;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.commons.lang3.ObjectUtils;

/** A worker of the client. Its deliveries and answers are the JSON that would cross the bridge. Safe on any thread. */
final class InMemoryClientWorker implements TaskWorker {
    private final WorkerSpec spec;
    private final InMemoryBridge bridge;
    private final Clock clock;
    private final InMemoryWorker worker;
    private final Set<Control> running = ConcurrentHashMap.newKeySet();
    private volatile boolean drained;

    InMemoryClientWorker(WorkerSpec spec, InMemoryBridge bridge, Clock clock) {
        this.spec = spec;
        this.bridge = bridge;
        this.clock = clock;
        Worker.Offer offer =
                new Worker.Offer(spec.concurrency(), spec.handlers().keySet());
        this.worker = new InMemoryWorker(
                spec.queue(), Worker.Kind.BRIDGE, offer, () -> running.forEach(Control::extendOrGiveUp), this::run);
        bridge.dispatcher().attach(worker);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The runner's future never fails.
    private void run(WorkerAttempt attempt, Consumer<WorkerAnswer> answers) {
        Control control = new Control(attempt, answers);
        running.add(control);
        int maxAttempts = bridge.tasks().require(spec.queue()).spec().maxAttemptsOf(attempt.task());
        requireNonNull(spec.handlers().get(attempt.task().name()))
                .run(Json.parse(DeliveryJson.of(spec.queue(), attempt, maxAttempts)), control)
                .thenAccept(entry -> {
                    running.remove(control);
                    answers.accept(read(attempt, Json.parse(Json.bytes(entry))));
                });
    }

    private WorkerAnswer read(WorkerAttempt attempt, JsonNode json) {
        RequestField entry = RequestField.root(json);
        RequestField result = entry.get("result");
        if (!result.isPresent()) {
            return WorkerAnswer.of(
                    attempt,
                    entry.get("outcome").oneOf(WorkerAnswer.Kind.class),
                    entry.get("error").optional(RequestField::text).orElse(null),
                    entry.get("delay").optional(RequestField::duration).orElse(null));
        }
        try {
            return WorkerAnswer.done(attempt, () -> bridge.limits().encodeDocument("the result", result.json()));
        } catch (TiffinException unkept) {
            return WorkerAnswer.of(attempt, WorkerAnswer.Kind.DONE, unkept.getMessage());
        }
    }

    @Override
    public WorkerStatus status() {
        synchronized (bridge.lock()) {
            Optional<String> problem = bridge.tasks().find(spec.queue()).isPresent()
                    ? Optional.empty()
                    : Optional.of("there is no queue '" + spec.queue() + "'");
            return new WorkerStatus(
                    spec.queue(), !drained && problem.isEmpty(), problem, worker.running, 0, spec.concurrency());
        }
    }

    @Override
    public CompletableFuture<Void> drain(Duration timeout) {
        drained = true;
        bridge.dispatcher().detach(worker);
        return CompletableFuture.completedFuture(null);
    }

    /** As the real worker, it extends its attempt until the handler has been silent for the maximum run time. */
    private final class Control implements DeliveryControl {
        private final WorkerAttempt attempt;
        private final Consumer<WorkerAnswer> answers;
        private volatile Instant heardAt = clock.instant();
        private volatile boolean givenUp;

        Control(WorkerAttempt attempt, Consumer<WorkerAnswer> answers) {
            this.attempt = attempt;
            this.answers = answers;
        }

        void extendOrGiveUp() {
            Duration limit = ObjectUtils.max(spec.maxRunTime(), attempt.timeout());
            if (clock.instant().isBefore(heardAt.plus(limit))) {
                answers.accept(WorkerAnswer.of(attempt, WorkerAnswer.Kind.EXTEND, null));
            } else if (!stopRequested()) {
                givenUp = true;
                String error = "the handler neither returned nor called extend() for " + Durations.format(limit);
                answers.accept(WorkerAnswer.retry(attempt, error, null));
            }
        }

        @Override
        public Instant deadline() {
            return clock.instant().plus(attempt.timeout());
        }

        @Override
        public void extend() {
            heardAt = clock.instant();
        }

        @Override
        public boolean stopRequested() {
            return givenUp || attempt.stopped();
        }
    }
}
