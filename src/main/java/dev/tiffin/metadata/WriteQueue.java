package dev.tiffin.metadata;

import static java.util.Objects.requireNonNullElse;

import dev.tiffin.bus.Futures;
import dev.tiffin.metadata.core.Entry;
import dev.tiffin.metadata.core.Namespace;
import dev.tiffin.metadata.core.Slot;
import dev.tiffin.metadata.core.Write;
import dev.tiffin.wire.Limits;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/**
 * The writes that wait for one document, on one writer's event loop. Each round reads the item, applies all that wait
 * in order and stores the result once, so a hot counter costs one write of the store for many increments.
 */
final class WriteQueue {
    private static final int MAX_ROUND = 128;

    /** Each write of a round parses and checks the whole document, on the event loop. */
    private static final int MAX_ROUND_BYTES = 1 << 20;

    private final Commits commits;
    private final Namespaces namespaces;
    private final Limits limits;
    private final Runnable onIdle;
    private final Deque<PendingWrite> waiting = new ArrayDeque<>();
    private boolean running;
    private int conflicts;

    WriteQueue(Commits commits, Namespaces namespaces, Limits limits, Runnable onIdle) {
        this.commits = commits;
        this.namespaces = namespaces;
        this.limits = limits;
        this.onIdle = onIdle;
    }

    void add(PendingWrite write) {
        waiting.add(write);
        if (!running) {
            running = true;
            next();
        }
    }

    private void next() {
        waiting.removeIf(PendingWrite::isAnswered);
        if (waiting.isEmpty()) {
            onIdle.run();
            return;
        }
        Write first = waiting.getFirst().write;
        List<PendingWrite> round = new ArrayList<>();
        Futures.attempt(() -> commits.open(first.customerId(), first.namespace()))
                .compose(slot -> plan(round, slot.entry(), 0).compose(entry -> commit(round, slot, entry)))
                .onFailure(failure ->
                        (round.isEmpty() ? List.copyOf(waiting) : round).forEach(write -> write.fail(failure)))
                .onComplete(ended -> next());
    }

    /** Moves writes into the round one by one, and gives the entry after those that were accepted. */
    private Future<Entry> plan(List<PendingWrite> round, Entry entry, int bytes) {
        if (waiting.isEmpty() || round.size() == MAX_ROUND || bytes > MAX_ROUND_BYTES) {
            return Future.succeededFuture(entry);
        }
        PendingWrite write = waiting.removeFirst();
        round.add(write);
        write.plan = Futures.attempt(
                () -> checked(write.write.plan(entry, write.namespace, limits, commits.now()), write.namespace));
        return write.plan.transform(plan -> {
            Entry next = plan.succeeded() ? requireNonNullElse(plan.result().next(), entry) : entry;
            return plan(round, next, bytes + (next.document() == null ? 0 : next.document().length));
        });
    }

    private Future<Write.Plan> checked(Write.Plan plan, Namespace namespace) {
        return plan.unchecked() == null
                ? Future.succeededFuture(plan)
                : namespaces
                        .validate(namespace, List.of(plan.unchecked()))
                        .compose(verdicts -> verdicts.get(0)
                                .map(Future::<Write.Plan>failedFuture)
                                .orElse(Future.succeededFuture(plan)));
    }

    private Future<Void> commit(List<PendingWrite> round, Slot slot, Entry entry) {
        if (round.stream().anyMatch(PendingWrite::isAnswered)) {
            // One has timed out, and was told that it is not stored.
            return again(round);
        }
        round.forEach(write -> write.sent = write.plan.succeeded());
        Future<Boolean> stored =
                entry.equals(slot.entry()) ? Future.succeededFuture(true) : commits.replace(slot, entry);
        return stored.compose(applied -> applied ? acknowledge(round) : again(round), failure -> {
            boolean maybe = Problems.of(failure).outcome().isPresent();
            round.forEach(write -> write.sent &= maybe);
            return Future.failedFuture(failure);
        });
    }

    private Future<Void> again(List<PendingWrite> round) {
        while (!round.isEmpty()) {
            PendingWrite write = round.remove(round.size() - 1);
            write.sent = false;
            waiting.addFirst(write);
        }
        return commits.backOff(conflicts++);
    }

    /** Refusals have waited too, since they rest on the writes before them. The next round needn't wait for the feed. */
    private Future<Void> acknowledge(List<PendingWrite> round) {
        conflicts = 0;
        Future<Void> announced = commits.announce(round.stream()
                .filter(write -> write.plan.succeeded())
                .flatMap(write -> Stream.ofNullable(write.plan.result().change()))
                .toList());
        round.forEach(write -> write.plan
                .compose(plan -> announced.map(plan.result()))
                .onComplete(write.answer::tryComplete, write::fail));
        return Future.succeededFuture();
    }
}
