package dev.tiffin.tasks.batches;

import io.vertx.core.Future;
import java.util.List;

/** Carries members' ends to the node that counts their batch. Safe on any thread. */
public interface MemberEndLog {
    /** Has worker nodes start on batches, which they don't until the first is opened. */
    Future<?> activate();

    /** Succeeds once the ends are durable in this cluster. */
    Future<Void> append(String cluster, List<MemberEnd> ends);

    /** How many ends this cluster holds that are not yet counted. */
    Future<Long> uncounted(String cluster);
}
