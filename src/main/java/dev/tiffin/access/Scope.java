package dev.tiffin.access;

/** A kind of thing that a token allows. Some can be narrowed to one namespace or queue, as in {@code tasks:work:orders}. */
public enum Scope {
    ADMIN("admin", false),
    OPS_READ("ops:read", false),
    NAMESPACES_MANAGE("namespaces:manage", true),
    QUEUES_MANAGE("queues:manage", true),
    METADATA_READ("metadata:read", true),
    METADATA_WRITE("metadata:write", true),
    TASKS_SUBMIT("tasks:submit", true),
    TASKS_WORK("tasks:work", true),
    SELF("self", false);

    private final String word;
    private final boolean narrows;

    Scope(String word, boolean narrows) {
        this.word = word;
        this.narrows = narrows;
    }

    public String word() {
        return word;
    }

    boolean narrows() {
        return narrows;
    }

    /** The scope as a token must have it to reach this namespace or queue. */
    String on(String name) {
        return narrows ? word + ":" + name : word;
    }
}
