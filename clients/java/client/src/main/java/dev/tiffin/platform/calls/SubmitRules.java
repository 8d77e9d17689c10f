package dev.tiffin.platform.calls;

import dev.tiffin.api.Debounce;
import dev.tiffin.api.DedupeUntil;
import dev.tiffin.api.Task;
import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.json.Durations;
import dev.tiffin.platform.json.Problems;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What a Java caller's tasks must meet before a node sees them. */
public final class SubmitRules {
    /** How many tasks one task may hold under {@code then} and {@code on_dead}, at any depth. */
    public static final int MAX_NEXT_TASKS = 64;

    private SubmitRules() {}

    /** The queue that these tasks share, or a 400. There must be at least one. */
    public static String queue(List<? extends Task<?>> tasks) {
        String queue = tasks.get(0).type().queue();
        for (Task<?> task : tasks) {
            if (!task.type().queue().equals(queue)) {
                throw Problems.malformed(
                        "the tasks of one submit must share a queue, but these go to " + Problems.quote(queue) + " and "
                                + Problems.quote(task.type().queue()));
            }
        }
        return queue;
    }

    /** Comes before any walk through a task's next tasks, since a few objects can stand for billions. */
    public static void checkNextTaskCount(Task<?> task) {
        if (task.then().isEmpty() && task.onDead().isEmpty()) {
            return;
        }
        List<Task<?>> found = new ArrayList<>(List.of(task));
        for (int i = 0; i < found.size(); i++) {
            if (i > MAX_NEXT_TASKS) {
                throw tooManyNextTasks();
            }
            found.get(i).then().ifPresent(found::add);
            found.get(i).onDead().ifPresent(found::add);
        }
    }

    public static TiffinException tooManyNextTasks() {
        return Problems.tooLarge("a task may hold " + MAX_NEXT_TASKS + " tasks under then and on_dead, at any depth");
    }

    public static DedupeUntil wholeMillis(DedupeUntil until) {
        return until instanceof DedupeUntil.Elapsed elapsed
                ? DedupeUntil.after(wholeMillis("dedupe_until", elapsed.time()))
                : until;
    }

    public static Debounce wholeMillis(Debounce debounce) {
        Duration maxWait = debounce.maxWait();
        return new Debounce(
                debounce.key(),
                wholeMillis("wait", debounce.quiet()),
                maxWait == null ? null : wholeMillis("max_wait", maxWait));
    }

    /** Rounds up, so that no task starts early. */
    public static Duration wholeMillis(String what, Duration duration) {
        if (duration.isNegative() || duration.compareTo(Durations.MAX) > 0) {
            throw Problems.malformed(
                    "the " + what + " must be from 0s to " + Durations.format(Durations.MAX) + ", not " + duration);
        }
        return Duration.ofMillis(duration.plusNanos(999_999).toMillis());
    }
}
