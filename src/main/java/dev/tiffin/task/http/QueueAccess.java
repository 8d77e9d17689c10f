package dev.tiffin.task.http;

import dev.tiffin.access.Scope;
import dev.tiffin.access.Who;
import dev.tiffin.task.Queues;
import dev.tiffin.web.Request;

/** Who may see and change queues. */
final class QueueAccess {
    static final Who VIEWERS = Who.holding(Scope.QUEUES_MANAGE, Scope.OPS_READ).on("queue");
    static final Who MANAGERS = Who.holding(Scope.QUEUES_MANAGE).on("queue");

    private QueueAccess() {}

    /** The queue in the path. Tiffin's own carry every team's documents, so they are for {@code admin} alone. */
    static String guarded(Request request) {
        String queue = request.path("queue");
        if (Queues.isSystem(queue)) {
            Who.ADMIN.require(request.caller(), queue);
        }
        return queue;
    }
}
