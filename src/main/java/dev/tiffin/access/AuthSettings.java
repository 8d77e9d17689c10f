package dev.tiffin.access;

import dev.tiffin.config.Config;
import dev.tiffin.config.Key;
import dev.tiffin.config.StartupException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Whose tokens a node takes. With neither kind it has no auth, and trusts every caller. */
public record AuthSettings(Map<Digest, Identity> tokens, Optional<Jwt> jwt) {
    private static final Key<Boolean> DISABLED = Key.bool("auth.disabled", false);
    private static final Key<Map<Digest, Identity>> TOKENS = new Key<>("auth.tokens", "", TokenEntry::parse);
    private static final Key<String> ISSUER = Key.matching("auth.jwt.issuer", null, ".+", "some text");
    private static final Key<String> AUDIENCE = Key.matching("auth.jwt.audience", null, ".+", "some text");
    private static final Key<String> SOURCE = new Key<>("auth.jwt.keys", null, KeySource::checked);
    private static final Key<String> CLAIM = Key.matching("auth.jwt.scope_claim", "scope", ".+", "a claim's name");
    private static final Key<Duration> REFRESH = Key.duration("auth.jwt.refresh", "1m", "100ms", "1d");
    public static final List<Key<?>> KEYS = List.of(DISABLED, TOKENS, ISSUER, AUDIENCE, SOURCE, CLAIM, REFRESH);

    /** {@code keys} is the path or URL of a JWK Set, which is read again after each {@code refresh}. */
    public record Jwt(String issuer, String audience, String keys, String scopeClaim, Duration refresh) {}

    /** {@code exposed} says that the node listens off loopback. */
    public static AuthSettings from(Config config, boolean exposed) {
        Optional<Jwt> jwt = Stream.of(ISSUER, AUDIENCE, SOURCE).anyMatch(config::isSet)
                ? Optional.of(new Jwt(
                        config.get(ISSUER),
                        config.get(AUDIENCE),
                        config.get(SOURCE),
                        config.get(CLAIM),
                        config.get(REFRESH)))
                : Optional.empty();
        AuthSettings settings = new AuthSettings(config.get(TOKENS), jwt);
        if (settings.enabled() && config.get(DISABLED)) {
            throw new StartupException(
                    "auth.disabled=true contradicts auth.tokens and auth.jwt; remove one or the other");
        }
        if (exposed && !settings.enabled() && !config.get(DISABLED)) {
            throw new StartupException("http.host is off loopback, where anyone could call this node;"
                    + " set auth.tokens or auth.jwt, or auth.disabled=true if a gateway guards it");
        }
        return settings;
    }

    public boolean enabled() {
        return !tokens.isEmpty() || jwt.isPresent();
    }
}
