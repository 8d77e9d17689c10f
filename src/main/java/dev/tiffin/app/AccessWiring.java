package dev.tiffin.app;

import dev.tiffin.access.AuthSettings;
import dev.tiffin.access.Callers;
import dev.tiffin.access.Jwts;
import dev.tiffin.access.KeySource;
import dev.tiffin.bus.Poller;
import dev.tiffin.config.Config;
import dev.tiffin.config.Key;
import dev.tiffin.health.Health;
import dev.tiffin.health.Probe;
import dev.tiffin.web.Certificate;
import dev.tiffin.web.HttpSettings;
import dev.tiffin.web.Security;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Wires tokens, JWTs and TLS. */
record AccessWiring(Vertx vertx, Health health, Lifecycle lifecycle) {
    private static final Key<String> CERT = Key.text("http.tls.cert", null);
    private static final Key<String> KEY = Key.text("http.tls.key", null);
    private static final Key<List<String>> HOSTS = Key.list("http.hosts");
    static final List<Key<?>> KEYS = Stream.<Key<?>>concat(AuthSettings.KEYS.stream(), Stream.of(CERT, KEY, HOSTS))
            .toList();

    private static final Duration POLL = Duration.ofSeconds(1);

    /** Blocks while it reads keys, and refuses settings that would leave the node open by mistake. */
    Security security(Config config, HttpSettings http) {
        AuthSettings auth = AuthSettings.from(config, http.exposed());
        return new Security(
                new Callers(auth.tokens(), auth.jwt().map(this::jwts).orElse(null)),
                config.get(HOSTS).stream()
                        .map(host -> host.toLowerCase(Locale.ROOT))
                        .collect(Collectors.toUnmodifiableSet()),
                config.isSet(CERT) || config.isSet(KEY) ? Optional.of(certificate(config)) : Optional.empty());
    }

    private Jwts jwts(AuthSettings.Jwt settings) {
        KeySource source = lifecycle.own(new KeySource(vertx, settings.keys()));
        WorkerExecutor verifiers = vertx.createSharedWorkerExecutor(
                "tiffin-jwt", Runtime.getRuntime().availableProcessors());
        lifecycle.own(verifiers::close);
        Jwts jwts = new Jwts(vertx, settings, source, verifiers, Clock.systemUTC());
        // An issuer's outage must not keep a node from serving those who have other tokens.
        if (!source.isRemote()) {
            Waits.result("use auth.jwt.keys", jwts.refresh());
        }
        watch("jwt_keys", "The source of auth.jwt.keys", jwts::refresh);
        return jwts;
    }

    private Certificate certificate(Config config) {
        Certificate certificate = new Certificate(vertx, Path.of(config.get(CERT)), Path.of(config.get(KEY)));
        Waits.result("use http.tls.cert and http.tls.key", certificate.load());
        watch("tls", "The renewal of the TLS certificate", certificate::load);
        return certificate;
    }

    private void watch(String part, String title, Supplier<Future<?>> round) {
        Probe probe = new Probe(title);
        health.watch(part, probe::condition);
        Waits.result(
                "read " + part,
                lifecycle.own(new Poller(vertx, POLL, probe, round)).start());
    }
}
