package dev.tiffin.tasks.batches;

import static dev.tiffin.tasks.batches.EndedMember.RANK_BITS;

import com.google.errorprone.annotations.CanIgnoreReturnValue;

/**
 * The members of one batch that have ended, each with its best outcome, in 15 to 23 bytes a member. It is a hash table
 * with linear probing, in which a slot whose rank is 0 is free. One thread at a time may use it.
 */
public final class MemberSet {
    private long[] highs = new long[16];
    private int[] lows = new int[16];
    private final long[] countByRank = new long[RANK_BITS + 1];
    private int size;

    /** Returns whether the member is new, or has a better outcome than before. */
    @CanIgnoreReturnValue
    public boolean add(EndedMember member) {
        int slot = slotOf(member.high(), member.low());
        int before = lows[slot] & RANK_BITS;
        int rank = member.low() & RANK_BITS;
        if (rank <= before) {
            return false;
        }
        highs[slot] = member.high();
        lows[slot] = member.low();
        countByRank[rank]++;
        if (before > 0) {
            countByRank[before]--;
        } else if (++size > lows.length / 5 * 4) {
            grow();
        }
        return true;
    }

    public MemberCounts counts() {
        return new MemberCounts(
                countByRank[MemberOutcome.DONE.rank],
                countByRank[MemberOutcome.DEAD.rank],
                countByRank[MemberOutcome.CANCELLED.rank],
                countByRank[MemberOutcome.EXPIRED.rank]);
    }

    long bytes() {
        return (long) lows.length * EndedMember.BYTES;
    }

    /** The slot that has the member, or else the free one where it belongs. */
    private int slotOf(long high, int low) {
        int slot = Math.floorMod(high, lows.length);
        while (lows[slot] != 0 && (highs[slot] != high || ((lows[slot] ^ low) & ~RANK_BITS) != 0)) {
            slot = slot + 1 == lows.length ? 0 : slot + 1;
        }
        return slot;
    }

    private void grow() {
        long[] oldHighs = highs;
        int[] oldLows = lows;
        highs = new long[oldLows.length / 2 * 3];
        lows = new int[highs.length];
        for (int old = 0; old < oldLows.length; old++) {
            if (oldLows[old] != 0) {
                int slot = slotOf(oldHighs[old], oldLows[old]);
                highs[slot] = oldHighs[old];
                lows[slot] = oldLows[old];
            }
        }
    }
}
