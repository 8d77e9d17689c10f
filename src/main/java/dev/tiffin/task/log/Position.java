package dev.tiffin.task.log;

import dev.tiffin.task.core.Checkpoint;
import java.util.Collection;

/** How far one partition's work has come. */
public record Position(int partition, long beginning, long end, Checkpoint checkpoint) {
    /** The tasks that aren't finished, running ones too. */
    public long backlog() {
        return checkpoint.unfinished(end);
    }

    public static long backlog(Collection<Position> positions) {
        return positions.stream().mapToLong(Position::backlog).sum();
    }
}
