package dev.tiffin.tasks.caps;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a queue's earlier owners have left.
 *
 * @param term the last one's, or 0 if there was none
 * @param released absent if that owner never said that it had stopped
 * @param starts each group's last, oldest first
 */
public record Handover(long term, OwnerRecord.@Nullable Released released, List<GroupStart> starts) {

    /** Each cluster's records must be in their order. A former owner's may come after those of a later one. */
    public static Handover of(List<OwnerRecord> records) {
        long term = 0;
        OwnerRecord.Released released = null;
        Map<Long, GroupStart> starts = new HashMap<>();
        for (OwnerRecord record : records.stream()
                .sorted(Comparator.comparingLong(OwnerRecord::term))
                .toList()) {
            released = record.term() == term ? released : null;
            term = record.term();
            if (record instanceof OwnerRecord.Released last) {
                released = last;
            } else if (record instanceof OwnerRecord.Active active) {
                active.starts().forEach(start -> starts.put(start.group(), start));
            }
        }
        return new Handover(
                term,
                released,
                starts.values().stream()
                        .filter(start -> start.at() > 0)
                        .sorted(Comparator.comparingLong(GroupStart::at))
                        .toList());
    }

    /** Whether the last owner may still have tasks running. */
    public boolean isUnclean() {
        return term != 0 && released == null;
    }
}
