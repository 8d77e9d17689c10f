package dev.tiffin.platform.coordination;

import dev.tiffin.platform.json.Problems;

/** Refuses what a node of the first release would overlook or misread, while the fleet has one. Safe on any thread. */
public record UpgradeGuard(Fleet fleet) {

    /** Whether {@link #require} would pass. */
    public boolean allows() {
        return fleet.allUpgraded();
    }

    /** Throws a 409 that starts with {@code what}, or a 503 while this node can't tell. */
    public void require(String what) {
        if (!fleet.isListKnown()) {
            throw Problems.unavailable(
                    what + " can't be used until this node has read the list of nodes from the store", null);
        }
        if (fleet.knowsOfOlderNode()) {
            throw Problems.conflict(
                    what
                            + " can't be used until ten minutes after the last node of an older release has left the fleet; GET /v1/nodes lists the nodes");
        }
    }
}
