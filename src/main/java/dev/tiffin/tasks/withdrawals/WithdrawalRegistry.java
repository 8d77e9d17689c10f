package dev.tiffin.tasks.withdrawals;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.tasks.model.QueueSpec;
import java.time.Clock;
import java.time.Duration;

/** Keeps this node's copy of each queue's withdrawals for as long as it is used. Safe on any thread. */
public final class WithdrawalRegistry {
    private static final Duration IDLE = Duration.ofHours(1);

    private final StateStore store;
    private final Clock clock;
    private final Cache<String, QueueWithdrawals> byQueueId =
            Caffeine.newBuilder().expireAfterAccess(IDLE).build();

    public WithdrawalRegistry(StateStore store, Clock clock) {
        this.store = store;
        this.clock = clock;
    }

    /** It reads nothing until it is asked to. */
    public QueueWithdrawals of(QueueSpec queue) {
        return byQueueId.get(queue.id(), id -> new QueueWithdrawals(new WithdrawalStore(store, id, clock), clock));
    }
}
