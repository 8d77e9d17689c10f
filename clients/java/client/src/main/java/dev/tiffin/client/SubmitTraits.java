package dev.tiffin.client;

import dev.tiffin.api.Priority;
import dev.tiffin.api.Task;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** What the client must know of a submit's tasks in order to repeat it, or to send it in one frame with others. */
final class SubmitTraits {
    private SubmitTraits() {}

    /** With a {@code dedupe_until}, the key may have lapsed by the time that a second copy would start. */
    static boolean isRepeatable(List<? extends Task<?>> tasks) {
        return tasks.stream()
                .allMatch(task ->
                        task.dedupeKey().isPresent() && task.dedupeUntil().isEmpty());
    }

    /** What they need beyond their queue: a fleet that has flow control, their batches, and the scopes of the queues that follow. */
    static String needs(List<? extends Task<?>> tasks) {
        Set<String> needs = new TreeSet<>();
        for (Task<?> task : tasks) {
            if (usesFlowControl(task)) {
                needs.add("batch " + task.batch().orElse(""));
                addNextQueues(task, needs);
            }
        }
        return needs.isEmpty() ? "" : needs.toString();
    }

    private static boolean usesFlowControl(Task<?> task) {
        return task.priority() != Priority.NORMAL
                || task.track()
                || task.group().isPresent()
                || task.dedupeUntil().isPresent()
                || task.debounce().isPresent()
                || task.batch().isPresent()
                || task.then().isPresent()
                || task.onDead().isPresent();
    }

    private static void addNextQueues(Task<?> task, Set<String> needs) {
        Stream.of(task.then(), task.onDead()).flatMap(Optional::stream).forEach(next -> {
            needs.add("queue " + next.type().queue());
            addNextQueues(next, needs);
        });
    }
}
