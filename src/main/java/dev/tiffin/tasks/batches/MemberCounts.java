package dev.tiffin.tasks.batches;

import com.fasterxml.jackson.databind.node.ObjectNode;

/** How many different members have ended in each way. */
public record MemberCounts(long done, long dead, long cancelled, long expired) {
    static final MemberCounts NONE = new MemberCounts(0, 0, 0, 0);

    long total() {
        return done + dead + cancelled + expired;
    }

    ObjectNode addTo(ObjectNode json) {
        return json.put("done", done)
                .put("dead", dead)
                .put("cancelled", cancelled)
                .put("expired", expired);
    }
}
