package dev.tiffin.tasks.lending;

import static java.util.Objects.requireNonNull;

import dev.tiffin.api.Priority;
import dev.tiffin.tasks.scheduler.CreditDemand;
import dev.tiffin.tasks.scheduler.LendableCredits;
import dev.tiffin.tasks.scheduler.Worker;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides which node gets the credits of this node's workers. As on a single node, the highest priority goes first, and
 * within it the tasks that have waited longest, so work divides by free credits and no owner starves.
 */
final class LendingPolicy {
    /** Moving credits costs a round trip, so a node that is using them keeps them until others have waited this much longer. */
    private static final long MARGIN_MS = 50;

    /** A task that stays on its node is cheaper, so this node's own waits count double. */
    private static final int OWN_WAIT_FACTOR = 2;

    /** A lower priority counts as the highest once it has waited this long, and this many times as long as that one. */
    private static final long PROMOTE_AFTER_MS = 1000;

    private static final int PROMOTE_FACTOR = 20;
    /** A borrower repeats its demand well within this. One that is frozen must not seem to have waited longest. */
    static final long DEMAND_LIFE_MS = 2000;

    /** A node's demand for one name. The borrower is null for this node's own. */
    private static final class CreditClaim {
        final @Nullable LendingOutbox borrower;
        final String name;
        final Priority priority;
        final long since;
        final Predicate<OfferedWorker> excepted;
        /** What is left once the credits lent since are taken off. */
        int tasks;
        /** What its priority counts as, among the present claims. */
        Priority rank;

        CreditClaim(
                @Nullable LendingOutbox borrower,
                String name,
                Priority priority,
                int tasks,
                long since,
                Predicate<OfferedWorker> excepted) {
            this.borrower = borrower;
            this.name = name;
            this.priority = priority;
            this.rank = priority;
            this.tasks = tasks;
            this.since = since;
            this.excepted = excepted;
        }

        boolean canUse(OfferedWorker worker) {
            return worker.takes(name) && !excepted.test(worker);
        }

        boolean isWellAheadOf(CreditClaim other, long now) {
            return rank == other.rank ? urgency(now) > other.urgency(now) + MARGIN_MS : rank.compareTo(other.rank) < 0;
        }

        long urgency(long now) {
            return borrower == null ? OWN_WAIT_FACTOR * (now - since) + MARGIN_MS : now - since;
        }
    }

    private record StandingDemand(List<CreditClaim> claims, long heardAt) {}

    private final Collection<OfferedWorker> workers;
    private final LendableCredits credits;
    private final Map<LendingOutbox, StandingDemand> demands = new LinkedHashMap<>();
    private int turn;

    /** {@code workers} is a live view. */
    LendingPolicy(Collection<OfferedWorker> workers, LendableCredits credits) {
        this.workers = workers;
        this.credits = credits;
    }

    void demanded(LendingOutbox borrower, List<LendingMessage.WaitingName> names, long now) {
        demands.remove(borrower);
        if (!names.isEmpty()) {
            List<CreditClaim> claims = names.stream()
                    .map(each -> new CreditClaim(
                            borrower,
                            each.name(),
                            each.priority(),
                            each.tasks(),
                            now - each.waitedMillis(),
                            worker -> each.except().contains(worker.number)))
                    .toList();
            demands.put(borrower, new StandingDemand(claims, now));
        }
    }

    Set<LendingOutbox> waitingBorrowers() {
        return demands.keySet();
    }

    /** Before this node starts its own tasks: lends to those who have waited longer than they have. */
    void lendAheadOf(List<CreditDemand> own, long now) {
        if (demands.isEmpty()) {
            return;
        }
        List<OfferedWorker> open = new ArrayList<>(workers);
        for (CreditClaim claim : claims(own, now)) {
            if (claim.borrower == null) {
                open.removeIf(claim::canUse);
            } else {
                lend(claim, claim.borrower, open, now);
            }
        }
    }

    /** Afterwards: lends what is left, and recalls credits for whoever still lacks them, this node included. */
    void lendAndRecall(List<CreditDemand> own, boolean mayLend, long now) {
        if (demands.isEmpty() && own.isEmpty()) {
            return;
        }
        for (CreditClaim claim : claims(own, now)) {
            if (claim.borrower != null && mayLend) {
                lend(claim, claim.borrower, workers, now);
            }
            if (claim.tasks > 0) {
                recallFor(claim, now);
            }
        }
    }

    /**
     * While no node waits, each gets a share of every bridge worker. Then a light load is spread over all the workers, and
     * starts with no round trip. Handlers are left out, since a node that has none may not run the queue at all.
     */
    void spreadIdleCredits(long now) {
        if (!claims(List.of(), now).isEmpty()) {
            return;
        }
        for (OfferedWorker offered : workers) {
            if (offered.worker.kind() == Worker.Kind.BRIDGE) {
                // One share stays here.
                int share = credits.evenShare(offered.worker) / (offered.loans.size() + 1);
                for (CreditLoan loan : offered.loans.values()) {
                    int more =
                            Math.min(share - Math.max(loan.limit(), loan.inUse()), credits.free(offered.worker, now));
                    if (more > 0 && loan.mayRise()) {
                        loan.lend(more);
                    }
                }
            }
        }
    }

    private List<CreditClaim> claims(List<CreditDemand> own, long now) {
        demands.values().removeIf(demand -> now - demand.heardAt() > DEMAND_LIFE_MS);
        List<CreditClaim> claims = new ArrayList<>();
        demands.values().forEach(demand -> claims.addAll(demand.claims()));
        own.forEach(demand -> claims.add(new CreditClaim(
                null,
                demand.name(),
                demand.priority(),
                demand.tasks(),
                demand.since(),
                offered -> demand.except().contains(offered.worker))));
        rank(claims, now);
        claims.sort(Comparator.<CreditClaim, Priority>comparing(claim -> claim.rank)
                .thenComparingLong(claim -> -claim.urgency(now)));
        return claims;
    }

    /** A node that has only lower priorities still gets a small share. */
    private static void rank(List<CreditClaim> claims, long now) {
        claims.stream()
                .min(Comparator.<CreditClaim, Priority>comparing(claim -> claim.priority)
                        .thenComparingLong(claim -> -claim.since))
                .ifPresent(top -> {
                    long promoteAfter = PROMOTE_AFTER_MS + PROMOTE_FACTOR * (now - top.since);
                    claims.forEach(
                            claim -> claim.rank = now - claim.since > promoteAfter ? top.priority : claim.priority);
                });
    }

    /** Each worker gives in proportion to its free credits, and they take turns to give first. */
    private void lend(CreditClaim claim, LendingOutbox borrower, Collection<OfferedWorker> from, long now) {
        if (claim.tasks == 0) {
            return;
        }
        List<OfferedWorker> givers = new ArrayList<>();
        long free = 0;
        for (OfferedWorker offered : from) {
            CreditLoan loan = offered.loans.get(borrower);
            int available =
                    loan != null && loan.mayRise() && claim.canUse(offered) ? credits.free(offered.worker, now) : 0;
            if (available > 0) {
                givers.add(offered);
                free += available;
            }
        }
        Collections.rotate(givers, turn++);
        long wanted = claim.tasks;
        for (OfferedWorker giver : givers) {
            long available = credits.free(giver.worker, now);
            int share = (int) Math.min(Math.min(available, claim.tasks), (wanted * available + free - 1) / free);
            if (share > 0) {
                requireNonNull(giver.loans.get(borrower)).lend(share);
                claim.tasks -= share;
            }
        }
    }

    /** Unused credits are recalled first. If they aren't enough, the claim is next in line at every worker. */
    private void recallFor(CreditClaim claim, long now) {
        boolean nodeFull = credits.isNodeFull();
        List<CreditLoan> candidates = new ArrayList<>();
        int lacking = claim.tasks;
        for (OfferedWorker offered : workers) {
            boolean usable = claim.canUse(offered);
            for (Map.Entry<LendingOutbox, CreditLoan> each : offered.loans.entrySet()) {
                CreditLoan loan = each.getValue();
                boolean inTheWay = usable ? !each.getKey().equals(claim.borrower) : nodeFull;
                if (inTheWay && loan.isRecalled()) {
                    lacking -= loan.unused();
                } else if (inTheWay && loan.limit() > 0 && outranks(claim, each.getKey(), offered, now)) {
                    candidates.add(loan);
                }
            }
        }
        candidates.sort(Comparator.comparingInt(CreditLoan::unused).reversed());
        for (CreditLoan loan : candidates) {
            if (lacking > 0) {
                lacking -= loan.unused();
                loan.recall(now);
            }
        }
    }

    private boolean outranks(CreditClaim claim, LendingOutbox holder, OfferedWorker offered, long now) {
        StandingDemand held = demands.get(holder);
        return held == null
                || held.claims().stream().noneMatch(other -> other.canUse(offered) && !claim.isWellAheadOf(other, now));
    }
}
