package dev.tiffin.tasks.partition;

import dev.tiffin.tasks.log.PartitionClaim;
import dev.tiffin.tasks.partition.InMemoryTaskLog.GroupMember;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntSupplier;

/** Shares a group's partitions among its members as a broker would: evenly, with few moves, and each to one at a time. */
final class StickyCoordinator {
    static final long SESSION_MS = 10_000;

    private record Holding(GroupMember member, PartitionClaim claim) {}

    private final List<GroupMember> members;
    private final IntSupplier partitions;
    private final Map<Integer, Holding> holders = new HashMap<>();
    private final Set<PartitionClaim> revoked = new HashSet<>();
    private final Map<GroupMember, Long> silentSince = new HashMap<>();
    private final Map<GroupMember, List<PartitionClaim>> takenAway = new HashMap<>();
    private List<GroupMember> lastPresent = List.of();

    StickyCoordinator(List<GroupMember> members, IntSupplier partitions) {
        this.members = members;
        this.partitions = partitions;
    }

    void step(long now) {
        members.stream().filter(member -> member.expelled).forEach(member -> silentSince.putIfAbsent(member, now));
        holders.values().removeIf(holding -> isFree(holding, now));
        List<GroupMember> present = members.stream()
                .filter(member -> !member.left && !member.expelled)
                .toList();
        for (int partition = 0; partition < partitions.getAsInt() && !present.isEmpty(); partition++) {
            GroupMember least =
                    present.stream().min(Comparator.comparingLong(this::load)).orElseThrow();
            Holding holding = holders.get(partition);
            if (holding == null) {
                holders.put(partition, new Holding(least, least.assign(partition)));
            } else if (present.contains(holding.member())
                    && load(holding.member()) > load(least) + 1
                    && revoked.add(holding.claim())) {
                holding.member().revoke(holding.claim());
            }
        }
        if (!present.equals(lastPresent)) {
            present.forEach(GroupMember::rebalanced);
            lastPresent = present;
        }
    }

    private boolean isFree(Holding holding, long now) {
        GroupMember member = holding.member();
        if (member.expelled) {
            boolean expired = now - silentSince.get(member) >= SESSION_MS;
            if (expired) {
                takenAway.computeIfAbsent(member, same -> new ArrayList<>()).add(holding.claim());
            }
            return expired;
        }
        if (!member.left && holding.claim().released()) {
            member.lose(holding.claim());
        }
        return member.left || holding.claim().released();
    }

    private long load(GroupMember member) {
        return holders.values().stream()
                .filter(holding -> holding.member().equals(member) && !revoked.contains(holding.claim()))
                .count();
    }

    /** Every silent member reaches the broker again, and learns what it has lost. */
    void heal() {
        members.forEach(member -> member.expelled = false);
        silentSince.clear();
        takenAway.forEach((member, claims) -> claims.forEach(member::lose));
        takenAway.clear();
    }
}
