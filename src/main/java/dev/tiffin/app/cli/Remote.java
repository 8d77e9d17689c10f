package dev.tiffin.app.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The mixin that says which node a command calls. The token is never an option, since others can read those. */
public final class Remote {

    @Option(
            names = "--url",
            paramLabel = "URL",
            defaultValue = "${env:TIFFIN_URL}",
            description = "The node to call. Default: TIFFIN_URL, or else%nhttp://127.0.0.1:8080.")
    private @Nullable String url;

    /** A new caller, with connections of its own. */
    public Caller caller() {
        return new Caller(url == null || url.isEmpty() ? "http://127.0.0.1:8080" : url, System.getenv("TIFFIN_TOKEN"));
    }
}
