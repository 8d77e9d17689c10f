package dev.tiffin.tasks.scheduler;

/** A bound that keeps a partition from reading new tasks. */
public enum FetchPauseReason {
    STUCK_KEYS("there is no room to remember more stuck keys"),
    LANES("there is no room to remember more waiting groups and keys"),
    CHECKPOINT("its checkpoint can't be written to Kafka or read from it"),
    OLDER_NODES("it has too many stuck keys for older nodes, and waits until all are upgraded"),
    MEMORY("its memory is full of tasks that can't run");

    private final String reason;

    FetchPauseReason(String reason) {
        this.reason = reason;
    }

    public String reason() {
        return reason;
    }
}
