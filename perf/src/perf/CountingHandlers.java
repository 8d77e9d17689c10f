package perf;

import dev.tiffin.api.HandlerModule;
import dev.tiffin.api.Handlers;
import dev.tiffin.api.Outcome;
import dev.tiffin.api.TaskType;
import io.vertx.core.Future;

/** The node's side of the task benchmarks: handlers that only count. */
public final class CountingHandlers implements HandlerModule {
    /** The variable that says how many queues get one. */
    static final String QUEUES = "PERF_QUEUES";

    static TaskType<byte[]> type(int queue) {
        return TaskType.of("q" + queue, "count", byte[].class);
    }

    @Override
    public void register(Handlers node) {
        Tally tally = new Tally();
        for (int queue = 0; queue < Integer.parseInt(System.getenv(QUEUES)); queue++) {
            node.handle(type(queue), delivery -> {
                tally.add(delivery.payload());
                return Future.succeededFuture(Outcome.done());
            });
        }
    }
}
