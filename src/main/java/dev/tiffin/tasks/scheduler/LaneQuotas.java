package dev.tiffin.tasks.scheduler;

import dev.tiffin.api.Priority;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongFunction;
import java.util.random.RandomGenerator;

/**
 * Decides which lane backlogs are read next, by giving them quotas. A lane with a large share is refilled when it is half
 * empty. Lanes with small shares are refilled all together, once one of them is needed, so that they share the reads.
 */
final class LaneQuotas {
    /** About one read. */
    private static final int MAX_QUOTA = 1024;

    private static final int WORTH_A_READ = 128;
    private static final int SMALL_NEED = 16;
    /** A round walks every lane, so with more of them it comes less often. */
    private static final int LANES_PER_MS = 200;

    private record Need(Lane lane, int weight) {}

    private static final Comparator<Need> BY_TURN = Comparator.<Need, Priority>comparing(
                    need -> need.lane.id.priority())
            .thenComparingDouble(need -> need.lane.turn.nextTicket);

    private final Lanes lanes;
    private final LongFunction<LaneAdmission> admissionAt;
    private final RandomGenerator random;
    private long lastRoundAt;
    private boolean cutShort;

    LaneQuotas(Lanes lanes, LongFunction<LaneAdmission> admissionAt, RandomGenerator random) {
        this.lanes = lanes;
        this.admissionAt = admissionAt;
        this.random = random;
    }

    /** Call it after each dispatch. */
    void reviewIfDue(long now) {
        int backlogged = lanes.withBacklog().size();
        if (backlogged > 0 && Math.abs(now - lastRoundAt) > backlogged / LANES_PER_MS) {
            review(now);
        }
    }

    void review(long now) {
        lastRoundAt = now;
        if (!lanes.readsAhead()) {
            // Such a queue has backlogs only for names that were blocked, and each partition has a share for each name.
            lanes.withBacklog().stream()
                    .flatMap(lane -> lane.backlogs.stream())
                    .filter(backlog ->
                            backlog.mayGetQuota(now) && backlog.tracker.buffer().nameIsLow(backlog.hash))
                    .forEach(backlog -> backlog.giveQuota(1, now));
            return;
        }
        LaneAdmission admission = admissionAt.apply(now);
        if (cutShort) {
            admission.waitForRoom();
        }
        List<Need> needs = needs(admission, now);
        if (!needs.isEmpty()) {
            List<LaneBacklog> ofAny = needs.get(random.nextInt(needs.size())).lane.backlogs;
            OffsetTracker swept = ofAny.get(random.nextInt(ofAny.size())).tracker;
            needs.stream().sorted(BY_TURN).forEach(need -> giveQuotas(need, swept, admission, now));
        }
        cutShort = admission.isQueueFull();
    }

    private List<Need> needs(LaneAdmission admission, long now) {
        List<Need> needs = new ArrayList<>();
        boolean anyDue = false;
        long total = 0;
        for (Lane lane : lanes.withBacklog()) {
            int share = admission.share(lane);
            // What waits behind its keys doesn't count then, or a stuck key would keep the lane's other tasks out.
            boolean starved = lane.ready.isEmpty() && admission.isDue(lane);
            int has = starved ? 0 : lane.waitingWeight;
            if (2 * has <= share) {
                int coming = expectedWeight(lane, now);
                if (coming > 0) {
                    admission.plan(lane, coming);
                }
                if (2 * (has + coming) <= share) {
                    needs.add(new Need(lane, share - has - coming));
                    total += share - has - coming;
                    anyDue |= starved;
                }
            }
        }
        if (!anyDue && total < admission.pool() / 4) {
            needs.removeIf(need -> need.weight < WORTH_A_READ);
        }
        return needs;
    }

    private static int expectedWeight(Lane lane, long now) {
        int weight = 0;
        for (LaneBacklog backlog : lane.backlogs) {
            weight += backlog.expectedWeight(now);
        }
        return weight;
    }

    /**
     * The oldest backlogs go first, so a lane's tasks start in about the order of their submits. But a round's small needs
     * all go to one partition, which spares a sweep of each of the others.
     */
    private static void giveQuotas(Need need, OffsetTracker swept, LaneAdmission admission, long now) {
        Lane lane = need.lane;
        int left = need.weight;
        boolean small = need.weight < SMALL_NEED;
        lane.backlogs.sort(
                Comparator.comparingLong(backlog -> small && backlog.tracker.equals(swept) ? -1 : backlog.dueAt()));
        for (int next = 0; next < lane.backlogs.size() && left > 0; next++) {
            LaneBacklog backlog = lane.backlogs.get(next);
            LaneBacklog awaited = backlog.awaited();
            if (backlog.mayGetQuota(now)
                    && (awaited == null || !admission.goesAlongWith(awaited, lane.id.group()))
                    && admission.hasMemory(lane, backlog.tracker)) {
                backlog.giveQuota(Math.min(left, MAX_QUOTA), now);
                admission.plan(lane, backlog.expectedWeight(now));
                left -= backlog.expectedWeight(now);
            }
        }
    }
}
