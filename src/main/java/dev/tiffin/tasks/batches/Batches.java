package dev.tiffin.tasks.batches;

import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.BatchStatus;
import dev.tiffin.api.Task;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.auth.AccessRule;
import dev.tiffin.platform.auth.CallerIdentity;
import dev.tiffin.platform.coordination.UpgradeGuard;
import dev.tiffin.platform.input.Page;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.batches.Batch.Definition;
import dev.tiffin.tasks.model.TaskFlow.NextTask;
import dev.tiffin.tasks.queues.QueueAccess;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The calls on batches, for HTTP, the bridge and Java code in the node. Each is safe to repeat, and on any thread. */
public record Batches(
        BatchStore store,
        BatchFinisher finisher,
        MemberAdmission admission,
        MemberEndLog ends,
        UpgradeGuard upgrades,
        RequestLimits limits) {
    private static final int READS_AT_ONCE = 32;
    /** For a refusal to point into. */
    private static final RequestField BODY = RequestField.root(MissingNode.getInstance());

    /** {@code body} has {@code then}, and may have {@code timeout}. */
    public Future<ObjectNode> open(CallerIdentity caller, String id, RequestField body) {
        return write(
                id,
                () -> open(
                        caller,
                        id,
                        new BatchCallbacks(limits).parse(id, body.get("then")),
                        body.get("timeout").optional(RequestField::duration).orElse(null)));
    }

    Future<ObjectNode> open(CallerIdentity caller, String id, Task<?> then, @Nullable Duration timeout) {
        return write(
                id, () -> open(caller, id, new BatchCallbacks(limits).accept(id, then, BODY.get("then")), timeout));
    }

    private Future<ObjectNode> open(CallerIdentity caller, String id, NextTask then, @Nullable Duration timeout) {
        Definition wanted = Definition.of(id, then, timeout, store.now(), store.retention());
        byte[] callback = BatchCallbacks.encode(then);
        QueueAccess.requireMaySubmit(caller, then);
        upgrades.require("batches");
        return store.get(id)
                .compose(known -> known.map(Future::succeededFuture)
                        .orElseGet(() -> ends.activate().compose(active -> store.create(wanted, callback))))
                .map(batch -> opened(caller, batch, wanted));
    }

    private static ObjectNode opened(CallerIdentity caller, Batch batch, Definition wanted) {
        BatchAccess.WRITERS.require(caller, batch.queue());
        return batch.requireOpenedAs(wanted).toJson();
    }

    public Future<ObjectNode> close(CallerIdentity caller, String id, RequestField tasks) {
        return write(id, () -> {
            long members = tasks.wholeNumber(0, Batch.MAX_MEMBERS);
            return store.change(
                            id,
                            batch -> allowed(caller, BatchAccess.WRITERS, batch).closed(members, store.now()))
                    // The close is durable, so a callback that fails now is left to the sweeper.
                    .compose(closed -> finisher.callBackIfComplete(closed).otherwise(closed))
                    .map(Batch::toJson);
        });
    }

    public Future<ObjectNode> abandon(CallerIdentity caller, String id) {
        return write(
                id,
                () -> finisher.finish(
                                id,
                                batch -> allowed(caller, BatchAccess.ABANDONERS, batch)
                                        .abandoned("it was given up by " + caller.name(), store.now()))
                        .map(Batch::toJson));
    }

    public Future<ObjectNode> status(CallerIdentity caller, String id) {
        return Futures.attempt(() -> store.get(checked(id)))
                .map(found -> allowed(caller, BatchAccess.READERS, found.orElseThrow(() -> Batch.unknown(id)))
                        .toJson());
    }

    /** Those that the caller may read, by id. A page may be short or empty and still have a next. */
    public Future<Page<ObjectNode>> list(CallerIdentity caller, BatchStatus.@Nullable State state, Page.Query query) {
        boolean onlyUnfinished = state == BatchStatus.State.OPEN || state == BatchStatus.State.CLOSED;
        return store.page(onlyUnfinished, query)
                .compose(page -> Futures.mapBounded(page.items(), READS_AT_ONCE, store::get)
                        .map(found -> new Page<>(
                                found.stream()
                                        .flatMap(Optional::stream)
                                        .filter(batch -> state == null || batch.state() == state)
                                        .filter(batch -> BatchAccess.READERS.admits(caller, batch.queue()))
                                        .map(Batch::toJson)
                                        .toList(),
                                page.next())));
    }

    private <T> Future<T> write(String id, Supplier<Future<T>> call) {
        return Futures.attempt(() -> {
                    checked(id);
                    return call.get();
                })
                .andThen(ended -> admission.forget(id))
                .recover(failure -> Future.failedFuture(Problems.ofWrite(failure)));
    }

    private String checked(String id) {
        return limits.checkId("the batch id", id);
    }

    private static Batch allowed(CallerIdentity caller, AccessRule rule, Batch batch) {
        rule.require(caller, batch.queue());
        return batch;
    }
}
