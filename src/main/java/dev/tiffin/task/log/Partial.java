package dev.tiffin.task.log;

import dev.tiffin.wire.Problems;
import java.util.List;
import java.util.function.Function;

/** Something for each of a topic's partitions that could be asked. It is whole if that was all of them. */
public record Partial<T>(List<T> known, boolean whole) {
    /** For a topic that doesn't exist. */
    public static <T> Partial<T> none() {
        return new Partial<>(List.of(), true);
    }

    <R> Partial<R> map(Function<T, R> each) {
        return new Partial<>(known.stream().map(each).toList(), whole);
    }

    public List<T> orThrow(String topic) {
        if (!whole) {
            throw Problems.unavailable("a partition of " + topic + ", or its consumer group, has no leader", null);
        }
        return known;
    }
}
