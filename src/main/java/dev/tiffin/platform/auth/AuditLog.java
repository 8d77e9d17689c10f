package dev.tiffin.platform.auth;

import dev.tiffin.platform.json.Problems;
import io.vertx.core.AsyncResult;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs who changed a setting, erased a customer or ran an import. Safe on any thread. */
public final class AuditLog {
    private static final Logger LOG = LoggerFactory.getLogger("tiffin.audit");

    private AuditLog() {}

    /** A 5xx counts too, since the change may have been made. */
    public static boolean mayHaveChanged(int status) {
        return status < 400 || status >= 500;
    }

    /** Writes one line, whatever the texts hold, unless the call was refused. */
    public static void record(CallerIdentity caller, String from, String action, int status) {
        if (mayHaveChanged(status)) {
            String line = caller.name() + " from " + from + ": " + action + " -> " + status;
            LOG.info("{}", line.replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?"));
        }
    }

    public static void record(CallerIdentity caller, String from, String action, AsyncResult<?> result) {
        record(caller, from, action, result.succeeded() ? 200 : Problems.statusOf(result.cause()));
    }
}
