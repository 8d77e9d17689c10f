package dev.tiffin.client;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.api.TiffinException.WriteOutcome;
import dev.tiffin.bus.Futures;
import dev.tiffin.call.Endpoint;
import dev.tiffin.wire.Durations;
import dev.tiffin.wire.Problems;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.internal.VertxInternal;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Holds a client's calls until they are answered or overdue, and decides which may be sent again. */
final class Outbox {
    /** A node's default limit, less room for the frame. Far past the limit a node hangs up, on every caller. */
    private static final int MAX_MESSAGE_BYTES = (4 << 20) - 1024;

    /** Roughly what a call's promise, timer and bookkeeping hold, so that tiny calls are bounded too. */
    private static final int CALL_BYTES = 512;

    private static final int RETRY_PAUSE_MS = 200;

    private record Route(String address, @Nullable String queue) {}

    private final Vertx vertx;
    private final Context loop;
    private final Duration deadline;
    private final long bufferBytes;
    private final AtomicLong heldBytes = new AtomicLong();

    // The rest belongs to the loop.
    private final Dialer dialer;
    private final Map<Route, Lane> lanes = new HashMap<>();
    private final Promise<Void> drained = Promise.promise();
    private final Future<Void> closed;
    private long sequence;
    private int openCalls;
    private boolean pumpDue;
    private boolean closing;

    Outbox(Vertx vertx, Endpoint node, Duration deadline, long bufferBytes) {
        this.vertx = vertx;
        // A context of its own: the creator's may be a worker's, or end before the client does.
        this.loop = ((VertxInternal) vertx).createEventLoopContext();
        this.deadline = deadline;
        this.bufferBytes = bufferBytes;
        this.dialer = new Dialer(vertx, node, deadline, this::pumpSoon, this::failWaiting);
        this.closed = drained.future().compose(none -> dialer.close());
    }

    /** Safe on any thread. The result completes on the caller's context. */
    Future<JsonNode> send(Message message) {
        int limit = (int) Math.min(MAX_MESSAGE_BYTES, bufferBytes - CALL_BYTES);
        if (message.json().length > limit) {
            throw Problems.tooLarge("the call is " + message.json().length + " bytes; this client's limit is " + limit);
        }
        long size = (long) message.json().length + CALL_BYTES;
        if (heldBytes.addAndGet(size) > bufferBytes) {
            heldBytes.addAndGet(-size);
            throw Problems.full("this client's buffer of " + bufferBytes + " bytes is full");
        }
        Promise<JsonNode> reply = Promise.promise();
        Future<JsonNode> result = Futures.here(vertx, reply.future().andThen(ended -> heldBytes.addAndGet(-size)));
        try {
            loop.runOnContext(now -> admit(new Call(message, sequence++, reply), reply.future()));
        } catch (RejectedExecutionException e) {
            throw Problems.unavailable("this client's Vert.x is closed", e);
        }
        return result;
    }

    Future<Void> close() {
        Promise<Void> result = Futures.promise(vertx);
        loop.runOnContext(now -> {
            closing = true;
            closed.onComplete(result);
            pumpSoon();
        });
        return result.future();
    }

    private void admit(Call call, Future<JsonNode> reply) {
        if (closing) {
            call.fail(Problems.unavailable("this client is closed", null));
            return;
        }
        Lane lane = lanes.computeIfAbsent(
                new Route(call.message.address(), call.message.queue()),
                route -> new Lane(route.address(), route.queue()));
        long timer = vertx.setTimer(deadline.toMillis(), id -> {
            lane.remove(call);
            call.fail(Problems.unavailable(dialer.state() + " within " + Durations.format(deadline), null));
        });
        openCalls++;
        reply.onComplete(ended -> {
            vertx.cancelTimer(timer);
            openCalls--;
            pumpSoon();
        });
        lane.add(call);
        pumpSoon();
    }

    /** Waits for the calls that are already on their way to the loop, so that they share a frame. */
    private void pumpSoon() {
        if (!pumpDue) {
            pumpDue = true;
            loop.runOnContext(now -> pump());
        }
    }

    private void pump() {
        pumpDue = false;
        if (closing && openCalls == 0) {
            drained.tryComplete();
            return;
        }
        lanes.values().removeIf(Lane::idle);
        // One frame from each lane in turn, so that a flood of reads can't keep a submit waiting.
        boolean sent = true;
        while (sent) {
            sent = false;
            for (Lane lane : lanes.values()) {
                Optional<Link> link = lane.ready() ? dialer.writable() : Optional.empty();
                link.ifPresent(open -> transmit(open, lane, lane.take()));
                sent |= link.isPresent();
            }
        }
    }

    private void transmit(Link link, Lane lane, List<Call> batch) {
        batch.forEach(call -> call.sent = true);
        link.send(lane.address, lane.body(batch)).onComplete(result -> {
            batch.forEach(call -> call.sent = false);
            if (result.succeeded()) {
                dialer.proved();
                lane.answer(batch, result.result());
                requeue(lane, batch);
            } else if (result.cause() instanceof Link.Lost lost) {
                lost(batch, lost);
                requeue(lane, batch);
            } else {
                refused(lane, batch, Problems.of(result.cause()));
            }
        });
    }

    private static void lost(List<Call> batch, Link.Lost lost) {
        for (Call call : batch) {
            call.doubtful |= lost.maybeTaken;
            if (lost.maybeTaken && !call.message.repeatable()) {
                call.fail(Problems.uncertain("the connection ended before the answer: " + lost.getMessage(), null));
            }
        }
    }

    private void refused(Lane lane, List<Call> batch, TiffinException problem) {
        int status = problem.status();
        WriteOutcome outcome = problem.outcome().orElse(status >= 500 ? WriteOutcome.UNKNOWN : WriteOutcome.NOT_STORED);
        boolean safe = outcome == WriteOutcome.NOT_STORED;
        if (safe && batch.size() > 1 && (status == 400 || status == 413 || status == 422)) {
            lane.narrow(batch);
            requeue(lane, batch);
            return;
        }
        // A node that is stopping or briefly cut off is tried again. Late in a call's time it isn't, because the
        // deadline would then turn a sure "not stored" into "unknown".
        for (Call call : batch) {
            call.doubtful |= !safe;
            if (!safe || status != 503 || call.age().compareTo(deadline.dividedBy(2)) > 0) {
                call.fail(problem);
            }
        }
        if (batch.stream().allMatch(Call::ended)) {
            requeue(lane, batch);
        } else {
            vertx.setTimer(RETRY_PAUSE_MS, id -> requeue(lane, batch));
        }
    }

    /** Frees the lane, and puts back those of its frame's calls that have not ended. */
    private void requeue(Lane lane, List<Call> batch) {
        batch.stream().filter(call -> !call.ended()).forEach(lane::add);
        lane.back();
        pumpSoon();
    }

    private void failWaiting(TiffinException problem) {
        lanes.values().forEach(lane -> lane.removeAll().forEach(call -> call.fail(problem)));
    }
}
