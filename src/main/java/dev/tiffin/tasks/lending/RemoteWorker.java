package dev.tiffin.tasks.lending;

import dev.tiffin.tasks.scheduler.Attempt;
import dev.tiffin.tasks.scheduler.TaskScheduler;
import dev.tiffin.tasks.scheduler.Worker;
import dev.tiffin.tasks.scheduler.WorkerAnswer;
import dev.tiffin.tasks.scheduler.WorkerAttempt;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A worker on another node, as this node's scheduler uses it. Its credits are those that it has been lent. */
final class RemoteWorker implements Worker {
    private final LendingOutbox lender;
    /** Those that the lender may still speak of. */
    private final Map<Long, Attempt> attempts = new HashMap<>();

    private LendingMessage.Offered offered;
    private boolean attached = true;
    private int limit;

    RemoteWorker(LendingOutbox lender, LendingMessage.Offered offered) {
        this.lender = lender;
        this.offered = offered;
    }

    @Override
    public Kind kind() {
        return offered.kind();
    }

    @Override
    public String label() {
        return offered.label();
    }

    @Override
    public String name() {
        return offered.name();
    }

    @Override
    public boolean isRemote() {
        return true;
    }

    @Override
    public boolean isReachable() {
        return !lender.node().isQuiet();
    }

    /** The stops go first, since the tasks that follow may use their credits. */
    @Override
    public void receive(List<WorkerAttempt> start, List<WorkerAttempt> stop) {
        for (WorkerAttempt stopped : stop) {
            Attempt attempt =
                    kind() == Kind.BLOCKING ? attempts.get(stopped.serial()) : attempts.remove(stopped.serial());
            if (attempt != null) {
                lender.add(new LendingMessage.Stop(offered.worker(), attempt.serial(), attempt.timedOut()));
            }
        }
        for (WorkerAttempt attempt : start) {
            // A blocking handler's credit comes back only with an answer, so even a stopped attempt goes to it.
            if (!attempt.stopped() || kind() == Kind.BLOCKING) {
                deliver((Attempt) attempt);
            }
        }
    }

    private void deliver(Attempt attempt) {
        attempts.put(attempt.serial(), attempt);
        lender.add(new LendingMessage.Deliver(
                offered.worker(),
                attempt.serial(),
                attempt.number(),
                attempt.crashes(),
                attempt.timeout(),
                attempt.firstDeadline(),
                attempt.task().withHeaders(attempt.headers())));
        if (attempt.stopped()) {
            lender.add(new LendingMessage.Stop(offered.worker(), attempt.serial(), false));
        }
    }

    @Override
    public void disowned(WorkerAttempt attempt) {
        lender.add(new LendingMessage.Disowned(offered.worker(), attempt.serial()));
    }

    long number() {
        return offered.worker();
    }

    boolean isAttached() {
        return attached;
    }

    boolean takes(String name) {
        return attached && offer().takes(name);
    }

    private Offer offer() {
        return new Offer(limit, offered.names());
    }

    void offeredAgain(LendingMessage.Offered again) {
        offered = again;
        attached = true;
    }

    /** Tells the scheduler whether the worker is attached, and with how many credits. */
    void register(@Nullable TaskScheduler scheduler, long now) {
        if (scheduler != null && attached) {
            scheduler.attach(this, offer());
        } else if (scheduler != null) {
            scheduler.detach(this, now);
        }
    }

    void detach(@Nullable TaskScheduler scheduler, long now) {
        attached = false;
        register(scheduler, now);
    }

    void setLimit(int credits, @Nullable TaskScheduler scheduler, long now) {
        limit = credits;
        register(scheduler, now);
    }

    void answered(LendingMessage.Answered said, TaskScheduler scheduler, long now) {
        Attempt attempt = said.kind().ends() ? attempts.remove(said.serial()) : attempts.get(said.serial());
        if (attempt != null) {
            scheduler.answered(new WorkerAnswer(attempt, said.kind(), said.result(), said.error(), said.delay()), now);
        } else if (said.kind().ends()) {
            scheduler.startLimits().handlerEnded(said.serial());
        }
    }

    Optional<Attempt> forget(long serial) {
        return Optional.ofNullable(attempts.remove(serial));
    }

    /** Their scheduler is gone. */
    void forgetAll() {
        attempts.clear();
    }
}
