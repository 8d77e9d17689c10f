package dev.tiffin.tasks.batches;

import dev.tiffin.platform.auth.AccessRule;
import dev.tiffin.tasks.queues.QueueAccess;

/** Who may use a batch. Each rule holds for the queue of the batch's callback. */
public final class BatchAccess {
    /** They open it, add members to it and close it, since each of those helps to submit the callback. */
    public static final AccessRule WRITERS = QueueAccess.SUBMITTERS.onAnyName();

    public static final AccessRule ABANDONERS = QueueAccess.CANCELLERS.onAnyName();
    public static final AccessRule READERS = QueueAccess.USERS.onAnyName();

    private BatchAccess() {}
}
