package dev.tiffin.app;

import java.util.Locale;

/** What a node of a fleet does. Every node answers health and metrics. */
public enum Role {
    /** Serves metadata, takes submits and imports, and manages settings. */
    API,
    /** Runs tasks: on Java handlers, on bridge workers and on webhooks. */
    WORKER,
    /** Serves reads from the fallback copy alone, with no Kafka and no store. It goes with no other role. */
    FALLBACK;

    /** For the caller of a route that a node with only this role lacks. */
    String caveat() {
        return " (this node has only the " + word() + " role; the api role serves every route)";
    }

    /** As the API and the store spell it. */
    String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
