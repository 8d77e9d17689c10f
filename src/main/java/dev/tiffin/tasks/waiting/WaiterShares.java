package dev.tiffin.tasks.waiting;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Which callers hold a node's places for waiting, so that a full node can share them evenly. One context owns it. */
final class WaiterShares<W> {
    /** Oldest first. */
    private final Map<String, Set<W>> byCaller = new HashMap<>();

    private final NavigableMap<Integer, Set<String>> callersByCount = new TreeMap<>();

    void add(String caller, W waiter) {
        Set<W> own = byCaller.computeIfAbsent(caller, name -> new LinkedHashSet<>());
        own.add(waiter);
        recount(caller, own.size() - 1, own.size());
    }

    void remove(String caller, W waiter) {
        Set<W> own = byCaller.get(caller);
        if (own != null && own.remove(waiter)) {
            recount(caller, own.size() + 1, own.size());
            byCaller.remove(caller, Set.of());
        }
    }

    private void recount(String caller, int before, int after) {
        callersByCount.computeIfPresent(
                before, (count, callers) -> callers.remove(caller) && callers.isEmpty() ? null : callers);
        if (after > 0) {
            callersByCount
                    .computeIfAbsent(after, count -> new LinkedHashSet<>())
                    .add(caller);
        }
    }

    /** The oldest waiter of whoever has the most, unless this caller would then have more than they. */
    Optional<W> toMakeRoomFor(String caller) {
        int own = byCaller.getOrDefault(caller, Set.of()).size();
        return Optional.ofNullable(callersByCount.lastEntry())
                .filter(most -> most.getKey() > own + 1)
                .map(most -> byCaller.get(most.getValue().iterator().next()))
                .map(waiters -> waiters.iterator().next());
    }
}
