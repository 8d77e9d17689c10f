package dev.tiffin.tasks.lending;

import dev.tiffin.api.Priority;
import dev.tiffin.tasks.scheduler.CreditDemand;
import dev.tiffin.tasks.scheduler.TaskScheduler;
import dev.tiffin.tasks.scheduler.Worker;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/** Keeps the workers that one other node offers for a queue, and asks that node for their credits. */
final class CreditBorrower {
    /** While the credits that it has keep turning over, a node's demand changes with every task. */
    private static final long UPDATE_MS = 20;

    private static final long REPEAT_MS = LendingPolicy.DEMAND_LIFE_MS / 4;
    private static final long BUSY_LIFE_MS = 3000;
    /** A demand has the names that have waited longest, and past these, one for each worker that has none yet. */
    private static final int MAX_NAMES = 100;

    private final LendingOutbox lender;
    private final Map<Long, RemoteWorker> workers = new LinkedHashMap<>();
    /** Null while the queue doesn't run on this node. */
    private @Nullable TaskScheduler scheduler;

    /** Their recalls are answered once no attempt that took a credit is still to be delivered. */
    private final List<RemoteWorker> recalled = new ArrayList<>();

    /** A lost lender is no crash of a worker outside it. But unless it was stopping, a handler inside may have killed it. */
    private final Set<RemoteWorker> mayHaveCrashed = new HashSet<>();

    private List<CreditDemand> asked = List.of();
    private long askedAt;
    private boolean limitChanged;
    private boolean lentSinceDispatch;
    private long busyUntil;

    CreditBorrower(LendingOutbox lender) {
        this.lender = lender;
    }

    void use(@Nullable TaskScheduler next, long now) {
        scheduler = next;
        for (RemoteWorker worker : workers.values()) {
            worker.forgetAll();
            worker.register(next, now);
        }
    }

    void received(LendingMessage.FromLender message, long now) {
        if (message instanceof LendingMessage.AboutOffered about) {
            RemoteWorker worker = workers.get(about.worker());
            if (worker != null) {
                received(worker, about, now);
            }
        } else if (message instanceof LendingMessage.Offered offered) {
            RemoteWorker worker =
                    workers.computeIfAbsent(offered.worker(), number -> new RemoteWorker(lender, offered));
            worker.offeredAgain(offered);
            worker.register(scheduler, now);
        } else {
            busyUntil = now + BUSY_LIFE_MS;
        }
    }

    private void received(RemoteWorker worker, LendingMessage.AboutOffered message, long now) {
        TaskScheduler running = scheduler;
        if (message instanceof LendingMessage.Limit limit) {
            worker.setLimit(limit.credits(), running, now);
            lentSinceDispatch = true;
            limitChanged = true;
        } else if (message instanceof LendingMessage.Recall) {
            recall(worker, now);
        } else if (message instanceof LendingMessage.Detached) {
            worker.detach(running, now);
        } else if (message instanceof LendingMessage.Withdrawn) {
            workers.remove(message.worker());
            if (running != null) {
                running.workerWithdrawn(worker, now);
            }
        } else if (running != null && message instanceof LendingMessage.Answered answered) {
            worker.answered(answered, running, now);
        } else if (running != null && message instanceof LendingMessage.Refused refused) {
            worker.forget(refused.serial()).ifPresent(attempt -> running.attemptRefused(attempt, now));
        } else if (running != null && message instanceof LendingMessage.Lost lost) {
            worker.forget(lost.serial())
                    .ifPresent(attempt -> running.attemptLost(attempt, lost.crash(), lost.alone(), now));
        }
    }

    private void recall(RemoteWorker worker, long now) {
        // If credits could be recalled before their first use, two borrowers might pass them back and forth for ever.
        if (lentSinceDispatch && scheduler != null) {
            scheduler.dispatch(now);
        }
        lentSinceDispatch = false;
        limitChanged = true;
        worker.setLimit(0, scheduler, now);
        recalled.add(worker);
    }

    void afterDispatch(List<CreditDemand> demand, long now) {
        lentSinceDispatch = false;
        recalled.removeIf(this::tryReturn);
        if (demand.isEmpty() && asked.isEmpty()) {
            return;
        }
        List<CreditDemand> wanted = forTheseWorkers(demand);
        boolean due = now - askedAt >= (wanted.equals(asked) ? REPEAT_MS : UPDATE_MS);
        if (!names(wanted).equals(names(asked)) || (!wanted.isEmpty() && (due || limitChanged))) {
            lender.add(new LendingMessage.Demand(
                    wanted.stream().map(each -> waitingName(each, now)).toList()));
            asked = wanted;
            askedAt = now;
        }
        limitChanged = false;
    }

    private boolean tryReturn(RemoteWorker worker) {
        boolean settled = scheduler == null || !scheduler.hasUndelivered(worker);
        if (settled) {
            lender.add(new LendingMessage.Returned(worker.number()));
        }
        return settled;
    }

    private List<CreditDemand> forTheseWorkers(List<CreditDemand> demand) {
        List<CreditDemand> wanted = new ArrayList<>();
        Collection<RemoteWorker> unserved = new ArrayList<>(workers.values());
        for (CreditDemand each : demand) {
            Predicate<RemoteWorker> usable =
                    worker -> worker.takes(each.name()) && !each.except().contains(worker);
            if (unserved.removeIf(usable)
                    || (wanted.size() < MAX_NAMES && workers.values().stream().anyMatch(usable))) {
                wanted.add(each);
            }
        }
        return wanted;
    }

    private LendingMessage.WaitingName waitingName(CreditDemand demand, long now) {
        List<Long> except = workers.values().stream()
                .filter(demand.except()::contains)
                .map(RemoteWorker::number)
                .toList();
        return new LendingMessage.WaitingName(
                demand.name(), demand.priority(), demand.tasks(), Math.max(0, now - demand.since()), except);
    }

    /** A change in these can't wait for the next update. */
    private static Map<String, Priority> names(List<CreditDemand> demand) {
        return demand.stream().collect(Collectors.toMap(CreditDemand::name, CreditDemand::priority, ObjectUtils::min));
    }

    boolean hasWorker() {
        return !workers.isEmpty();
    }

    /** Whether the lender has lately said that its workers are busy with other nodes' tasks. */
    boolean isLenderBusy(long now) {
        return now < busyUntil;
    }

    /** One that is detached counts too: its node may be stopping, and it will come back on another. */
    boolean hasBridgeWorker() {
        return workers.values().stream().anyMatch(worker -> worker.kind() == Worker.Kind.BRIDGE);
    }

    /** The tasks keep their keys and wait, since the lender may not know yet that it must stop them. */
    void linkClosed(long now) {
        for (RemoteWorker worker : workers.values()) {
            if (worker.kind().inNode() && worker.isAttached()) {
                mayHaveCrashed.add(worker);
            }
            worker.detach(scheduler, now);
        }
    }

    /** The lender has stopped the tasks, or is dead. */
    void lenderGone(long now) {
        TaskScheduler running = scheduler;
        if (running != null) {
            workers.values().forEach(worker -> running.workerGone(worker, mayHaveCrashed.contains(worker), true, now));
        }
        workers.clear();
    }
}
