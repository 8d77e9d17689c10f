package dev.tiffin.platform.coordination;

import dev.tiffin.platform.json.Problems;
import java.util.function.BooleanSupplier;

/** Refuses what a node of the first release would overlook or misread, while the fleet has one. Safe on any thread. */
public record UpgradeGuard(BooleanSupplier anyOlderNode) {

    /** Throws a 409 that starts with {@code what}. */
    public void require(String what) {
        if (anyOlderNode.getAsBoolean()) {
            throw Problems.conflict(
                    what
                            + " can't be used until ten minutes after the last node of an older release has left the fleet; GET /v1/nodes lists the nodes");
        }
    }
}
