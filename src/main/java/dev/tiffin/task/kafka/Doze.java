package dev.tiffin.task.kafka;

import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a member has been quiet for long enough to leave its fetching to the lookout. Its own empty fetches are
 * most of what an idle queue costs. It belongs to the member's thread.
 */
final class Doze {
    private static final Duration QUIET = Duration.ofSeconds(5);

    private final Lookout lookout;
    private final Supplier<Lookout.Watch> watches;

    private Lookout.@Nullable Watch watch;
    private long stirredAt;
    private long watchedAt;

    Doze(Lookout lookout, Supplier<Lookout.Watch> watches) {
        this.lookout = lookout;
        this.watches = watches;
    }

    /** {@code lastStirred} is when anything last happened to the member, by {@link System#nanoTime}. */
    boolean due(long lastStirred) {
        if (lastStirred != stirredAt) {
            stirredAt = lastStirred;
            end();
        }
        long now = System.nanoTime();
        if (watch == null && now - stirredAt > QUIET.toNanos()) {
            watch = watches.get();
            watchedAt = now;
            lookout.begin(watch);
        }
        return watch != null && now - watchedAt > Lookout.SETTLING.toNanos();
    }

    void end() {
        if (watch != null) {
            lookout.end(watch);
            watch = null;
        }
    }
}
