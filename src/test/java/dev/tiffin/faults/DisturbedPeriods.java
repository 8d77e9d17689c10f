package dev.tiffin.faults;

import dev.tiffin.faults.HistoryEvent.Leaderless;
import dev.tiffin.faults.HistoryEvent.Result;
import dev.tiffin.faults.HistoryEvent.Submitted;
import java.util.List;
import java.util.Set;

/** The times at which a task may be repeated or held up: near a crash, a time-out or a lost connection. */
final class DisturbedPeriods {
    /** How long after a fault its effects, such as a session that expires, may last. */
    static final long AFTERMATH_MS = 30_000;

    /** A node's time-out for Kafka. A slow machine can reach it with no fault, and the nodes' own sends then do too. */
    private static final long WRITE_TIMEOUT_MS = 5000;

    private record Span(long from, long until) {
        boolean affects(long first, long last) {
            return from <= last && until >= first - AFTERMATH_MS;
        }
    }

    private final List<RunHistory.Outage> faults;
    private final List<Span> restarts;
    private final List<Span> timeOuts;
    private final List<Leaderless> leaderless;

    DisturbedPeriods(RunHistory history) {
        faults = history.outages().stream()
                .filter(outage -> !outage.kind().isGraceful())
                .toList();
        restarts = history.outages().stream()
                .filter(outage -> outage.kind() == PlannedFault.Kind.NODE_RESTART
                        || outage.kind() == PlannedFault.Kind.FAILING_KEYS)
                .map(outage -> new Span(outage.from(), outage.until()))
                .toList();
        timeOuts = history.all(Submitted.class)
                .filter(task -> task.result() != Result.ACKNOWLEDGED && task.at() - task.sent() >= WRITE_TIMEOUT_MS)
                .map(task -> new Span(task.sent(), task.at()))
                .toList();
        leaderless = history.all(Leaderless.class).toList();
    }

    /** The broker of a leaderless partition disturbs the others as it stops and starts, but not in between. */
    boolean noneBetween(long first, long last) {
        return noneBetween(first, last, Set.of());
    }

    /** The same for a promise that even a node's graceful restart may break. */
    boolean noneNorRestartBetween(long first, long last) {
        return noneBetween(first, last) && restarts.stream().noneMatch(span -> span.affects(first, last));
    }

    /** The same for a promise that holds through faults of the kinds {@code apartFrom}. */
    boolean noneBetween(long first, long last, Set<PlannedFault.Kind> apartFrom) {
        return timeOuts.stream().noneMatch(span -> span.affects(first, last))
                && (faults.stream()
                                .filter(fault -> !apartFrom.contains(fault.kind()))
                                .noneMatch(fault -> new Span(fault.from(), fault.until()).affects(first, last))
                        || leaderless.stream().anyMatch(time -> time.covers(first, last)));
    }
}
