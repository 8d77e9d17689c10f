package dev.tiffin.tasks.debounce;

import dev.tiffin.tasks.delay.Burst;
import dev.tiffin.tasks.model.TaskRecord;
import java.util.ArrayList;
import java.util.List;

/**
 * Which of one key's tasks in the delay tiers are still to run. There is seldom more than one.
 *
 * @param submittedThrough the latest submit that was ever listed
 */
record SpilledBursts(List<Burst> live, long submittedThrough) {
    static final SpilledBursts NONE = new SpilledBursts(List.of(), 0);

    /** An item that has never heard of the task, as after a restore from a backup, doesn't stop it. */
    boolean lets(TaskRecord task) {
        return task.history().submittedAt() > submittedThrough
                || live.stream().anyMatch(burst -> burst.last().is(task));
    }

    SpilledBursts with(Burst burst) {
        List<Burst> more = new ArrayList<>(live);
        more.add(burst);
        return new SpilledBursts(more, Math.max(submittedThrough, burst.last().submittedAt()));
    }

    SpilledBursts without(List<Burst> gone) {
        return new SpilledBursts(
                live.stream().filter(burst -> !gone.contains(burst)).toList(), submittedThrough);
    }

    List<Burst> copiesOf(TaskRecord task) {
        return live.stream().filter(burst -> burst.last().is(task)).toList();
    }
}
