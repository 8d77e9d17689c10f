package dev.tiffin.call;

import dev.tiffin.wire.Problems;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A node's URL and the token for it, checked as a user gave them. */
public final class Endpoint {
    private final URI uri;
    private final @Nullable String token;

    /** Throws {@link IllegalArgumentException} with a message for the user, which never shows the token. */
    public Endpoint(String url, @Nullable String token) {
        this.uri = parse(url.strip().replaceAll("/+$", ""));
        this.token = token == null || token.isBlank() ? null : token.strip();
        if (this.token != null && !this.token.matches("\\p{Graph}+")) {
            throw new IllegalArgumentException("the token may hold only printable ASCII, with no spaces");
        }
    }

    private static URI parse(String url) {
        try {
            URI uri = new URI(url);
            if (("http".equals(uri.getScheme()) || "https".equals(uri.getScheme()))
                    && uri.getHost() != null
                    && uri.getPort() <= 65_535
                    && uri.getRawUserInfo() == null
                    && uri.getRawQuery() == null
                    && uri.getRawFragment() == null) {
                return uri;
            }
        } catch (URISyntaxException e) {
            // The same fault as below.
        }
        throw new IllegalArgumentException("a node's URL must be like http://127.0.0.1:8080, not "
                + Problems.quote(url.replaceFirst("//[^/]*@", "//...@")));
    }

    /** The URL with no slash at its end. It may have a path, as behind a gateway. */
    public String url() {
        return uri.toString();
    }

    public boolean secure() {
        return uri.getScheme().equals("https");
    }

    /** The value of the {@code Authorization} header. */
    public Optional<String> authorization() {
        return Optional.ofNullable(token).map(secret -> "Bearer " + secret);
    }
}
