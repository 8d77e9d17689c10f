package dev.tiffin.api;

import java.util.Optional;

/** The task or batch whose end started a task. Tiffin implements this, and may add methods. */
public interface TaskParent {

    /** A batch of {@code tasks} members, and how they ended. */
    record Batch(String id, long tasks, long done, long dead, long cancelled, long expired) {}

    /** The task's id. It is empty after a batch. */
    Optional<String> id();

    /** After {@code then}: the handler's result, if it gave one, as JSON text. */
    Optional<String> resultJson();

    /** After {@code then}: the handler's result, if it gave one, mapped to this type. */
    <R> Optional<R> result(Class<R> type);

    /** After {@code on_dead}: why the task died. After {@code then}: why its result could not be kept, if so. */
    Optional<String> error();

    Optional<Batch> batch();
}
