package dev.tiffin.web;

import dev.tiffin.access.Identity;
import dev.tiffin.api.TiffinException;
import dev.tiffin.wire.Json;
import dev.tiffin.wire.Problems;
import io.vertx.core.AsyncResult;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs who changed a setting. */
final class Audit {
    private static final Logger LOG = LoggerFactory.getLogger("tiffin.audit");
    private static final int MAX_PARSED = 64 << 10;
    private static final int MAX_FIELDS = 20;

    private Audit() {}

    /** A 5xx is logged too, since the change may have been made. */
    static void record(
            Site.Route route, HttpServerRequest http, Identity caller, byte[] body, AsyncResult<Reply> answer) {
        if (route.method().equals(HttpMethod.GET) || !route.who().manages()) {
            return;
        }
        int status = answer.succeeded()
                ? answer.result().status()
                : Problems.unwrap(answer.cause()) instanceof TiffinException known ? known.status() : 500;
        if (status < 400 || status >= 500) {
            LOG.info(
                    "{} from {}: {} {}{} -> {}",
                    caller.name(),
                    http.remoteAddress().hostAddress(),
                    route.method(),
                    http.uri().replaceAll("\\P{Graph}", "?"),
                    outline(body),
                    status);
        }
    }

    /** The fields that were sent, with only numbers and booleans: any other value may hold a secret or a payload. */
    private static String outline(byte[] body) {
        if (body.length == 0 || body.length > MAX_PARSED) {
            return "";
        }
        try {
            return Json.parse(body)
                    .propertyStream()
                    .limit(MAX_FIELDS)
                    .map(field -> field.getKey().replaceAll("\\W", "?")
                            + (field.getValue().isNumber() || field.getValue().isBoolean()
                                    ? "=" + field.getValue()
                                    : ""))
                    .collect(Collectors.joining(", ", " {", "}"));
        } catch (TiffinException ignoredByTheRoute) {
            return "";
        }
    }
}
