package dev.tiffin.web;

import dev.tiffin.access.Callers;
import dev.tiffin.access.Identity;
import io.vertx.core.Future;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.util.Optional;
import java.util.Set;

/**
 * What guards a node's port.
 *
 * @param hosts the public names that a node without auth answers to
 */
public record Security(Callers callers, Set<String> hosts, Optional<Certificate> certificate) {
    public static final Security NONE = new Security(Callers.TRUSTED, Set.of(), Optional.empty());

    /** Holds back the request's body for as long as a new JWT takes to verify. */
    Future<Identity> identify(HttpServerRequest request) {
        Future<Identity> caller = callers.identify(request.getHeader(HttpHeaders.AUTHORIZATION));
        if (caller.isComplete() || request.isEnded()) {
            return caller;
        }
        request.pause();
        return caller.andThen(checked -> request.resume());
    }
}
