package dev.tiffin.platform.auth;

/** A kind of thing that a token allows. Some can be narrowed to one namespace or queue, as in {@code tasks:work:orders}. */
public enum AccessScope {
    ADMIN("admin", false),
    OPS_READ("ops:read", false),
    NAMESPACES_MANAGE("namespaces:manage", true),
    QUEUES_MANAGE("queues:manage", true),
    METADATA_READ("metadata:read", true),
    METADATA_LIST("metadata:list", true),
    METADATA_WRITE("metadata:write", true),
    TASKS_SUBMIT("tasks:submit", true),
    TASKS_WORK("tasks:work", true),
    SELF("self", false);

    private final String word;
    private final boolean canBeNarrowed;

    AccessScope(String word, boolean canBeNarrowed) {
        this.word = word;
        this.canBeNarrowed = canBeNarrowed;
    }

    public String word() {
        return word;
    }

    boolean canBeNarrowed() {
        return canBeNarrowed;
    }

    /** The scope as a token must have it to reach this namespace or queue. */
    String on(String name) {
        return canBeNarrowed ? word + ":" + name : word;
    }
}
