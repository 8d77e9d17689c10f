package dev.tiffin.client.transport;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.ConnectionStatus;
import dev.tiffin.api.TiffinException;
import dev.tiffin.api.TiffinException.WriteOutcome;
import dev.tiffin.platform.calls.Completions;
import dev.tiffin.platform.json.Durations;
import dev.tiffin.platform.json.Problems;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Holds a client's calls until they are answered or overdue, and decides which may be sent again. */
final class CallOutbox implements Reconnector.Listener {
    /** Roughly what a call's future, timer and bookkeeping hold, so that tiny calls are bounded too. */
    private static final int CALL_BYTES = 512;

    private static final Duration RETRY_PAUSE = Duration.ofMillis(200);

    private record Route(String address, @Nullable String queue) {}

    private final ClientLoop loop = new ClientLoop("tiffin-client", true);
    private final String url;
    private final Duration deadline;
    private final long bufferBytes;
    private final AtomicLong heldBytes = new AtomicLong();
    private final AtomicInteger heldCalls = new AtomicInteger();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();

    // The loop writes these, and any thread reads them.
    private volatile boolean connected;
    private volatile Optional<String> problem = Optional.empty();

    // The rest belongs to the loop.
    private final Reconnector reconnector;
    private final Map<Route, CallBatcher> batchers = new HashMap<>();

    /** With what cancels each one's deadline. */
    private final Map<PendingCall, Runnable> open = new HashMap<>();

    private @Nullable BridgeConnection connection;
    private String lastFailure = "it is still being made";
    private long sequence;
    private boolean flushDue;
    private boolean closing;

    CallOutbox(BridgeDialer dialer, long bufferBytes) {
        this.url = dialer.url();
        this.deadline = dialer.deadline();
        this.bufferBytes = bufferBytes;
        this.reconnector = new Reconnector(dialer, loop, this);
    }

    /** Safe on any thread. The result completes on the loop, once the call's share of the buffer is free. */
    CompletableFuture<JsonNode> send(CallRequest request) {
        int limit = (int) Math.min(BridgeConnection.MAX_BODY_BYTES, bufferBytes - CALL_BYTES);
        if (request.json().length > limit) {
            throw Problems.tooLarge("the call is " + request.json().length + " bytes; this client's limit is " + limit);
        }
        long size = (long) request.json().length + CALL_BYTES;
        if (heldBytes.addAndGet(size) > bufferBytes) {
            heldBytes.addAndGet(-size);
            throw Problems.overloaded("this client's buffer of " + bufferBytes + " bytes is full");
        }
        heldCalls.incrementAndGet();
        CompletableFuture<JsonNode> reply = new CompletableFuture<>();
        CompletableFuture<JsonNode> result = reply.whenComplete((body, failure) -> {
            heldBytes.addAndGet(-size);
            heldCalls.decrementAndGet();
        });
        loop.execute(() -> admit(new PendingCall(request, sequence++, reply), reply));
        return result;
    }

    ConnectionStatus status() {
        return new ConnectionStatus(connected, problem, heldCalls.get(), heldBytes.get());
    }

    /** Safe on any thread. Waits end at once, as they may have a minute to go. So do all other calls if {@code now}. */
    CompletableFuture<Void> close(boolean now) {
        loop.execute(() -> {
            closing = true;
            for (PendingCall call : List.copyOf(open.keySet())) {
                if (now || call.request().isWait()) {
                    abandon(call, closedProblem());
                }
            }
            flushSoon();
        });
        return closed.copy();
    }

    private static TiffinException closedProblem() {
        return Problems.unavailable("this client is closed", new ClosedChannelException());
    }

    private CallBatcher batcher(PendingCall call) {
        return batchers.computeIfAbsent(
                new Route(call.request().address(), call.request().queue()), route -> new CallBatcher(route.queue()));
    }

    private void admit(PendingCall call, CompletableFuture<JsonNode> reply) {
        if (closing) {
            call.fail(closedProblem());
            return;
        }
        open.put(call, loop.after(deadline, () -> onDeadline(call)));
        Completions.onEnd(reply, (body, failure) -> {
            requireNonNull(open.remove(call)).run();
            flushSoon();
        });
        batcher(call).add(call);
        flushSoon();
    }

    private void onDeadline(PendingCall call) {
        if (call.request().isWait() && call.isSent()) {
            open.put(call, loop.after(call.request().held(), () -> expire(call)));
        } else {
            expire(call);
        }
    }

    private void expire(PendingCall call) {
        String cause = connected ? "no answer from " + url : "no connection to " + url + " (" + lastFailure + ")";
        abandon(call, Problems.unavailable(cause + " within " + Durations.format(deadline), null));
    }

    private void abandon(PendingCall call, TiffinException why) {
        batcher(call).remove(call);
        call.fail(why);
    }

    @Override
    public void connected(BridgeConnection opened) {
        connection = opened;
        connected = true;
        problem = Optional.empty();
        lastFailure = "it was lost";
    }

    @Override
    public void failed(String cause, Optional<TiffinException> denial) {
        lastFailure = cause;
        problem = Optional.of(denial.map(TiffinException::getMessage).orElse("no connection to " + url + ": " + cause));
        denial.ifPresent(why ->
                batchers.values().forEach(batcher -> batcher.removeAll().forEach(call -> call.fail(why))));
    }

    @Override
    public void changed() {
        flushSoon();
    }

    /** Waits for the calls that are already on their way to the loop, so that they share a frame. */
    private void flushSoon() {
        if (!flushDue) {
            flushDue = true;
            loop.execute(this::flush);
        }
    }

    private void flush() {
        flushDue = false;
        boolean finished = closing && open.isEmpty();
        if (finished && connection != null) {
            connection.end("the client was closed");
        }
        if (connection != null && connection.ended()) {
            connection = null;
            connected = false;
        }
        batchers.values().removeIf(CallBatcher::isIdle);
        if (finished) {
            reconnector.close();
            closed.complete(null);
        } else if (connection != null) {
            transmitAll(connection);
        } else if (batchers.values().stream().anyMatch(CallBatcher::isReady)) {
            reconnector.connect();
        }
    }

    /** One frame from each batcher in turn, so that a flood of reads can't keep a submit waiting. */
    private void transmitAll(BridgeConnection socket) {
        for (boolean sent = true; sent; ) {
            sent = false;
            for (CallBatcher batcher : batchers.values()) {
                if (batcher.isReady() && socket.writable()) {
                    List<PendingCall> batch = batcher.nextBatch();
                    batch.forEach(PendingCall::markSent);
                    CallRequest first = batch.get(0).request();
                    socket.send(first.address(), batcher.body(batch), first.held(), new SentBatch(batcher, batch));
                    sent = true;
                }
            }
        }
    }

    private final class SentBatch implements BridgeConnection.Answer {
        private final CallBatcher batcher;
        private final List<PendingCall> batch;

        SentBatch(CallBatcher batcher, List<PendingCall> batch) {
            this.batcher = batcher;
            this.batch = batch;
        }

        @Override
        public void replied(JsonNode body) {
            reconnector.resetBackoff();
            batcher.answer(batch, body);
            requeue();
        }

        @Override
        public void lost(String cause, boolean maybeTaken) {
            for (PendingCall call : batch) {
                call.markReturned(maybeTaken);
                // A wait's caller asks again, for the time that is left.
                if (call.request().isWait() || (maybeTaken && !call.request().repeatable())) {
                    call.fail(Problems.outcomeUnknown("the connection ended before the answer: " + cause, null));
                }
            }
            requeue();
        }

        @Override
        public void refused(TiffinException refusal) {
            int status = refusal.status();
            WriteOutcome outcome =
                    refusal.outcome().orElse(status >= 500 ? WriteOutcome.UNKNOWN : WriteOutcome.NOT_STORED);
            boolean safe = outcome == WriteOutcome.NOT_STORED;
            batch.forEach(call -> call.markReturned(!safe));
            if (safe && CallBatcher.mayBePartlyAtFault(batch, status)) {
                batcher.halveBatches(batch);
                requeue();
                return;
            }
            // A node that is stopping or briefly cut off is tried again. Late in a call's time it isn't, because the
            // deadline would then turn a sure "not stored" into "unknown".
            for (PendingCall call : batch) {
                boolean late = call.age().compareTo(deadline.dividedBy(2)) > 0;
                if (!safe || status != 503 || late || call.request().isWait()) {
                    call.fail(refusal);
                }
            }
            if (batch.stream().allMatch(PendingCall::ended)) {
                requeue();
            } else {
                loop.after(RETRY_PAUSE, this::requeue);
            }
        }

        /** Frees the batcher, and puts back those of the frame's calls that have not ended. */
        private void requeue() {
            batch.stream().filter(call -> !call.ended()).forEach(batcher::add);
            batcher.frameReturned();
            flushSoon();
        }
    }
}
