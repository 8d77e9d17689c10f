package dev.tiffin.platform.auth;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import dev.tiffin.api.HistoryEntry;
import dev.tiffin.api.TiffinException;
import dev.tiffin.client.TiffinConnection;
import dev.tiffin.testing.CustomerCalls;
import dev.tiffin.testing.JwtIssuer;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestHttpClient;
import dev.tiffin.testing.TestNode;
import dev.tiffin.testing.TestTokens;
import java.time.Duration;
import java.util.List;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Whom a version and the audit log name, and who may read a history. */
class HistoryAndAuditIT {
    private static final JwtIssuer ISSUER = new JwtIssuer("EC");
    private static final String[] ADMIN = TestTokens.bearer("admin");
    private static final String[] WRITER = TestTokens.bearer("metadata:write");
    private static TestNode node;
    private static TestHttpClient http;

    private final String customer = Scratch.unique("c");
    private final String path = CustomerCalls.documentPath(customer, "prefs");

    @BeforeAll
    static void start() {
        node = TestDeployment.sqlite()
                .with(ISSUER.settings())
                .with("auth.tokens", TestTokens.setting("admin", "metadata:write"))
                .start();
        http = node.http();
        http.put("/v1/namespaces/prefs", """
                {"owner": "growth", "schema": {}, "self_access": "write", "history": "1h"}""", ADMIN).expect(200);
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    private static TiffinConnection connect(String token) {
        return TiffinConnection.builder(http.url())
                .token(token)
                .deadline(Duration.ofSeconds(30))
                .build();
    }

    private static String jwt(String subject, String scope) {
        return ISSUER.sign(JwtIssuer.claims(subject, scope));
    }

    private static List<String> audited(CapturedLogs log) {
        return log.lines.stream()
                .filter(line -> line.matches("(?s).* from .* -> [0-9]{3}"))
                .map(line -> line.replaceFirst("127.0.0.1:[0-9]+:", "127.0.0.1:PORT:"))
                .toList();
    }

    private TestHttpClient.Answer postRow(String query) {
        String row = "{\"customer_id\":\"" + customer + "\",\"namespace\":\"prefs\",\"data\":9}";
        return http.post("/v1/imports" + query, row, WRITER[0], WRITER[1], "Content-Type", "application/x-ndjson");
    }

    @Test
    void aVersionNamesATokenOrAJwtsSubjectOverHttpAndTheBridge() {
        http.put(path, "1", WRITER).expect(200);
        http.put(path, "2", ISSUER.bearer("ana", "metadata:write")).expect(200);
        try (TiffinConnection admin = connect(TestTokens.secret("admin"));
                TiffinConnection app = connect(jwt(customer, "self"))) {
            app.metadata().put(customer, "prefs", 3);
            admin.metadata().delete(customer, "prefs");

            assertThat(admin.metadata().history(customer, "prefs").items())
                    .map(HistoryEntry::by)
                    .map(by -> by.orElse(null))
                    .containsExactly("admin", customer, "ana", "metadata-write");
        }
    }

    @Test
    void onlyTheScopeToReadTheNamespaceShowsItsHistory() {
        http.put(path, "1", ADMIN).expect(200);
        http.get(path + "/history", ISSUER.bearer("ana", "metadata:read:prefs")).expect(200);

        for (String scope : List.of("self", "self metadata:read:other", "metadata:write", "metadata:list")) {
            http.get(path + "/history", ISSUER.bearer(customer, scope)).expect(403);
            try (TiffinConnection refused = connect(jwt(customer, scope))) {
                assertThat(Assertions.catchThrowableOfType(
                                        TiffinException.class,
                                        () -> refused.metadata().history(customer, "prefs"))
                                .status())
                        .isEqualTo(403);
            }
        }
    }

    @Test
    void eachErasureIsLoggedOnOneLine() {
        try (CapturedLogs log = new CapturedLogs(Level.INFO, "tiffin.audit");
                TiffinConnection ana = connect(jwt("ana\n\u2028admin", "metadata:write"))) {
            http.delete("/v1/customers/a%2F%C3%A9", WRITER).expect(200);
            http.delete("/v1/customers/refused", ISSUER.bearer("refused", "self"))
                    .expect(403);
            http.delete(path, WRITER).expect(200);
            ana.metadata().erase("a/é b");
            node.node().metadata().erase("7").await();

            assertThat(audited(log))
                    .containsExactly(
                            "metadata-write from 127.0.0.1: DELETE /v1/customers/a%2F%C3%A9 -> 200",
                            "jwt:'ana??admin' from 127.0.0.1:PORT: tiffin.metadata.erase a%2F%C3%A9%20b -> 200",
                            "anonymous from this node: tiffin.metadata.erase 7 -> 200");
        }
    }

    @Test
    void anImportIsLoggedOnceForItsBatchesAndNotForADryRun() {
        try (CapturedLogs log = new CapturedLogs(Level.INFO, "tiffin.audit")) {
            postRow("?dry_run=true").expect(200);
            postRow("?job=daily&first_row=2").expect(202);
            postRow("?job=daily&first_row=1").expect(202);
            http.post("/v1/imports/daily/finish", "{\"rows\": 2}", WRITER).expect(200);
            postRow("?job=dropped").expect(202);
            http.delete("/v1/imports/dropped", WRITER).expect(200);
            http.get("/v1/imports/dropped", WRITER).expect(200);

            assertThat(audited(log))
                    .containsExactly(
                            "metadata-write from 127.0.0.1: POST /v1/imports?job=daily&first_row=2 -> 202",
                            "metadata-write from 127.0.0.1: POST /v1/imports/daily/finish {rows=2} -> 200",
                            "metadata-write from 127.0.0.1: POST /v1/imports?job=dropped -> 202",
                            "metadata-write from 127.0.0.1: DELETE /v1/imports/dropped -> 200");
        }
    }
}
