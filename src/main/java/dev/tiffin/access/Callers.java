package dev.tiffin.access;

import dev.tiffin.api.TiffinException;
import io.vertx.core.Future;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells who is calling from the value of an {@code Authorization} header. Safe on any thread. */
public final class Callers {
    /** For a node without auth, which trusts everyone. */
    public static final Callers TRUSTED = new Callers(Map.of(), null);

    private static final String SCHEME = "Bearer ";
    private static final int MAX_LENGTH = 32 << 10;

    private final Map<Digest, Identity> tokens;
    private final @Nullable Jwts jwts;

    public Callers(Map<Digest, Identity> tokens, @Nullable Jwts jwts) {
        this.tokens = Map.copyOf(tokens);
        this.jwts = jwts;
    }

    public boolean needTokens() {
        return jwts != null || !tokens.isEmpty();
    }

    /** The caller, if one digest and a look-up can tell. Null leaves it to {@link #identify}. */
    public @Nullable Identity known(@Nullable String authorization) {
        if (!needTokens()) {
            return Identity.TRUSTED;
        }
        String token = token(authorization);
        if (token == null) {
            return null;
        }
        Digest digest = Digest.of(token);
        Identity listed = tokens.get(digest);
        return listed != null || jwts == null ? listed : jwts.known(digest);
    }

    /** Fails with a 401, or with a 429 or 503 if it can't tell now. What it has to wait for comes on the caller's context. */
    public Future<Identity> identify(@Nullable String authorization) {
        Identity known = known(authorization);
        if (known != null) {
            return Future.succeededFuture(known);
        }
        String token = token(authorization);
        if (token != null && jwts != null && JwtVerifier.isSigned(token)) {
            return jwts.verify(token, Digest.of(token));
        }
        return Future.failedFuture(new TiffinException(
                401,
                token == null
                        ? "this needs a token, sent as 'Authorization: Bearer TOKEN'"
                        : "the token is not one that this node knows"));
    }

    private static @Nullable String token(@Nullable String authorization) {
        return authorization != null
                        && authorization.length() <= MAX_LENGTH
                        && authorization.regionMatches(true, 0, SCHEME, 0, SCHEME.length())
                ? authorization.substring(SCHEME.length()).strip()
                : null;
    }
}
