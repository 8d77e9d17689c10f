package dev.tiffin.testkit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.finding.FoundTask;
import dev.tiffin.tasks.finding.TaskListRequest;
import dev.tiffin.tasks.finding.TaskRef;
import dev.tiffin.tasks.model.TaskStatus;
import dev.tiffin.tasks.status.TaskStatusView;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Lists one queue's waiting tasks, cancels them and runs them now. Guarded by the kit's lock. */
record InMemorySearch(InMemoryQueue queue, Clock clock) {

    /** A cursor is the ref of the last task on its page. */
    JsonNode list(TaskListRequest request) {
        long after = request.cursor() == null
                ? Long.MIN_VALUE
                : TaskRef.parse(request.cursor()).token();
        List<FoundTask> found = queue.unfinishedAfter(after)
                .filter(each ->
                        each.state() == request.state() && request.filter().matches(each.task(), each.dueAt()))
                .limit(request.limit())
                .toList();
        ObjectNode page = Json.object();
        ArrayNode items = page.putArray("items");
        found.forEach(each -> items.add(each.json(queue.spec())));
        page.put(
                "next",
                found.size() < request.limit()
                        ? null
                        : found.get(found.size() - 1).ref().text());
        // A payload is raw text until it has been through JSON.
        return Json.parse(Json.bytes(page));
    }

    TaskStatusView cancel(String id, @Nullable String ref) {
        Optional<TaskStatus> status = ref == null ? queue.statuses().cancel(id) : Optional.empty();
        if (status.isPresent()) {
            TaskStatusView.requireCancelled(id, status.get());
            matching(id, null).stream().filter(each -> each.task().tracked()).forEach(queue::cancel);
            return TaskStatusView.of(queue.spec(), id, status.get(), clock.millis());
        }
        if (ref == null && queue.spec().track()) {
            throw TaskStatusView.unknown(queue.spec(), id);
        }
        List<FoundTask> found = require(id, ref);
        found.forEach(queue::cancel);
        return found.get(found.size() - 1).view(TaskStatus.State.CANCELLED);
    }

    TaskStatusView runNow(String id, @Nullable String ref) {
        List<FoundTask> found = require(id, ref);
        found.forEach(FoundTask::requireMayRunEarly);
        found.forEach(queue::runNow);
        return found.get(found.size() - 1).view(TaskStatus.State.QUEUED);
    }

    private List<FoundTask> require(String id, @Nullable String refText) {
        TaskRef ref = refText == null ? null : TaskRef.parse(refText);
        List<FoundTask> found = matching(id, ref);
        if (found.isEmpty()) {
            throw FoundTask.notWaiting(queue.spec(), id, ref);
        }
        return found;
    }

    private List<FoundTask> matching(String id, @Nullable TaskRef ref) {
        return queue.unfinishedAfter(Long.MIN_VALUE)
                .filter(each -> each.task().id().equals(id) && (ref == null || ref.names(each.task())))
                .toList();
    }
}
