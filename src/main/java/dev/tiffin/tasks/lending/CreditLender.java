package dev.tiffin.tasks.lending;

import dev.tiffin.tasks.scheduler.CreditDemand;
import dev.tiffin.tasks.scheduler.FetchPolicy;
import dev.tiffin.tasks.scheduler.LendableCredits;
import dev.tiffin.tasks.scheduler.Worker;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.mutable.MutableInt;

/** Offers a queue's workers on this node to the nodes that own partitions, and keeps their loans. */
final class CreditLender {

    private final LendableCredits credits;
    private final Map<Worker, OfferedWorker> byWorker = new LinkedHashMap<>();
    private final Map<Long, OfferedWorker> byNumber = new HashMap<>();
    private final Set<LendingOutbox> borrowers = new LinkedHashSet<>();
    private final LendingPolicy policy;
    private final MutableInt weight = new MutableInt();
    private long nextNumber;
    private boolean stopping;

    /** Numbers start from the time, so that a late message about an earlier lender's worker names none. */
    CreditLender(LendableCredits credits, long now) {
        this.credits = credits;
        this.policy = new LendingPolicy(byWorker.values(), credits);
        this.nextNumber = now << 10;
    }

    void addBorrower(LendingOutbox borrower) {
        borrowers.add(borrower);
        byWorker.values().forEach(offered -> offer(offered, borrower));
    }

    void removeBorrower(LendingOutbox borrower, long now) {
        borrowers.remove(borrower);
        policy.demanded(borrower, List.of(), now);
        byWorker.values()
                .forEach(offered ->
                        Optional.ofNullable(offered.loans.get(borrower)).ifPresent(CreditLoan::close));
    }

    void attach(Worker worker, Worker.Offer offer, long now) {
        OfferedWorker offered = byWorker.computeIfAbsent(worker, same -> new OfferedWorker(worker, nextNumber++));
        byNumber.put(offered.number, offered);
        // A change of credits alone is no news to the borrowers.
        boolean changed = offered.offer == null || !offered.offer.names().equals(offer.names());
        offered.offer = offer;
        if (changed) {
            borrowers.forEach(borrower -> offer(offered, borrower));
            // A borrower that has all of max_in_flight on the other workers would never ask for this one.
            if (credits.isNodeFull()) {
                loans().forEach(loan -> loan.recall(now));
            }
        }
    }

    private void offer(OfferedWorker offered, LendingOutbox borrower) {
        if (offered.offer != null && !stopping) {
            offered.loans
                    .computeIfAbsent(
                            borrower, same -> new CreditLoan(offered.worker, offered.number, borrower, credits, weight))
                    .offer(offered.offer);
        }
    }

    void detach(Worker worker, long now) {
        OfferedWorker offered = byWorker.get(worker);
        if (offered != null) {
            offered.offer = null;
            offered.loans.values().forEach(loan -> loan.detach(now));
        }
    }

    /** Returns whether the worker had other nodes' tasks. */
    boolean workerGone(Worker worker, boolean crash) {
        OfferedWorker offered = byWorker.remove(worker);
        if (offered == null) {
            return false;
        }
        byNumber.remove(offered.number);
        boolean alone = credits.inUse(worker) == 1;
        boolean hadOthers = offered.loans.values().stream().anyMatch(loan -> loan.inUse() > 0);
        offered.loans.values().forEach(loan -> loan.workerGone(crash, alone));
        return hadOthers;
    }

    void received(LendingOutbox borrower, LendingMessage.FromBorrower message, long now) {
        if (message instanceof LendingMessage.AboutLoan about) {
            OfferedWorker offered = byNumber.get(about.worker());
            // There is none once the worker is withdrawn, which takes back all that was on its way.
            CreditLoan loan = offered == null ? null : offered.loans.get(borrower);
            if (loan != null) {
                loan.received(about, now);
            }
        } else if (message instanceof LendingMessage.Demand demand && !stopping) {
            policy.demanded(borrower, demand.names(), now);
        }
    }

    void beforeDispatch(List<CreditDemand> own, boolean memoryFull, long now) {
        if (mayLend(memoryFull)) {
            policy.lendAheadOf(own, now);
        }
    }

    void afterDispatch(List<CreditDemand> own, boolean memoryFull, long now) {
        boolean mayLend = mayLend(memoryFull);
        for (OfferedWorker offered : byWorker.values()) {
            if (!mayLend || credits.isOverdrawn(offered.worker, now)) {
                offered.loans.values().forEach(loan -> loan.recall(now));
            }
        }
        policy.lendAndRecall(own, mayLend, now);
    }

    private boolean mayLend(boolean memoryFull) {
        return !stopping && (!memoryFull || weight() < FetchPolicy.WEIGHT_FLOOR);
    }

    /** Call it about once a second. Returns whether other nodes' tasks keep this node's workers busy, and they answer. */
    boolean review(List<CreditDemand> own, boolean memoryFull, long now) {
        byWorker.values().forEach(offered -> offered.loans.values().removeIf(CreditLoan::isOver));
        loans().forEach(loan -> loan.takeBackIfOverdue(now));
        if (own.isEmpty() && mayLend(memoryFull)) {
            policy.spreadIdleCredits(now);
        }
        if (!credits.areWorkersAnswering()) {
            return false;
        }
        policy.waitingBorrowers().forEach(borrower -> borrower.add(new LendingMessage.Busy()));
        return loans().anyMatch(loan -> loan.inUse() > 0);
    }

    /** Lends no more, and lets the running tasks finish. */
    void stopLending(long now) {
        if (!stopping) {
            stopping = true;
            borrowers.forEach(borrower -> policy.demanded(borrower, List.of(), now));
            loans().forEach(loan -> loan.detach(now));
        }
    }

    /** Whether another node waits for the answer of a worker here. */
    boolean isAwaited() {
        return loans().anyMatch(CreditLoan::isAwaited);
    }

    void close() {
        stopping = true;
        loans().forEach(CreditLoan::withdraw);
    }

    /** Of the other nodes' tasks that are in memory here. */
    int weight() {
        return weight.intValue();
    }

    private Stream<CreditLoan> loans() {
        return byWorker.values().stream().flatMap(offered -> offered.loans.values().stream());
    }
}
