package dev.tiffin.platform.calls;

/** The bridge's addresses that a client calls. */
public final class CallAddressNames {
    public static final String SUBMIT = "tiffin.tasks.submit";
    public static final String STATUS = "tiffin.tasks.status";
    public static final String CANCEL = "tiffin.tasks.cancel";
    public static final String OPEN_BATCH = "tiffin.batches.open";
    public static final String CLOSE_BATCH = "tiffin.batches.close";
    public static final String BATCH_STATUS = "tiffin.batches.status";
    public static final String ABANDON_BATCH = "tiffin.batches.abandon";
    public static final String READ = "tiffin.metadata.read";
    public static final String LOOKUP = "tiffin.metadata.lookup";
    public static final String HISTORY = "tiffin.metadata.history";
    public static final String WRITE = "tiffin.metadata.write";
    public static final String ERASE = "tiffin.metadata.erase";
    public static final String ATTACH = "tiffin.workers.attach";
    public static final String SETTLE = "tiffin.workers.settle";
    public static final String DETACH = "tiffin.workers.detach";

    private CallAddressNames() {}
}
