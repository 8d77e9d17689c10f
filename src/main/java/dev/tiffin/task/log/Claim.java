package dev.tiffin.task.log;

/** One spell of owning a partition. The dispatcher writes it, and the consumer's thread reads it. */
public final class Claim {
    private final int partition;
    private final boolean rewound;
    private volatile long wanted;
    private volatile boolean hungry;
    private volatile boolean released;

    /** {@code rewound} means that the log lost records which had been read, so its commit can't be trusted. */
    public Claim(int partition, boolean rewound) {
        this.partition = partition;
        this.rewound = rewound;
    }

    public int partition() {
        return partition;
    }

    public boolean rewound() {
        return rewound;
    }

    /** Asks for records from this offset on, or for none just now. Returns whether that is more than before. */
    public boolean want(boolean records, long offset) {
        boolean more = records && !hungry;
        wanted = offset;
        hungry = records;
        return more;
    }

    public boolean hungry() {
        return hungry;
    }

    /** Nothing below this offset is needed. It has a meaning once the claim has been hungry. */
    public long wanted() {
        return wanted;
    }

    public void release() {
        hungry = false;
        released = true;
    }

    public boolean released() {
        return released;
    }
}
