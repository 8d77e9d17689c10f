package dev.tiffin.tasks.submit;

import static dev.tiffin.tasks.TestQueue.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tiffin.api.TaskType;
import dev.tiffin.api.TiffinException;
import dev.tiffin.client.TiffinConnection;
import dev.tiffin.platform.store.StateItem;
import dev.tiffin.platform.store.sqlite.SqliteDatabase;
import dev.tiffin.platform.store.sqlite.SqliteStateStore;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestHttpClient;
import dev.tiffin.testing.TestNode;
import dev.tiffin.testing.TestTokens;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Who may not use flow control: a caller without the scope of a queue that it names, and a fleet with an older node. */
class FlowRefusalsIT {
    private static final String NARROW = "tasks:submit:a tasks:submit:b queues:manage:a";
    private static final String TASKS = "/v1/queues/a/tasks";

    private final TestDeployment deployment =
            TestDeployment.sqlite().with("auth.tokens", TestTokens.setting("admin", NARROW));
    private TestHttpClient http;

    private TestHttpClient.Answer send(String scopes, String method, String path, String body) {
        return http.send(method, path, json(body).toString().getBytes(UTF_8), TestTokens.bearer(scopes));
    }

    private static String schedule(String task) {
        return "{'cron':'@yearly','queue':'a','task':" + task + "}";
    }

    @Test
    void aSubmitterNeedsTheScopeOfEveryQueueAtAnyDepth() {
        try (TestNode node = deployment.start();
                TiffinConnection bridge = TiffinConnection.builder(node.http().url())
                        .token(TestTokens.secret(NARROW))
                        .build()) {
            http = node.http();
            send("admin", "PUT", "/v1/queues/a", "{'owner':'test','partitions':1}")
                    .expect(200);
            String chain = "{'name':'x','then':{'name':'y','queue':'b','on_dead':{'name':'z','queue':'%s'}}}";
            send(NARROW, "POST", TASKS, chain.formatted("a")).expect(202);
            send(NARROW, "PUT", "/v1/schedules/s", schedule(chain.formatted("a")))
                    .expect(200);

            assertThat(List.of(
                            send(NARROW, "POST", TASKS, chain.formatted("c")),
                            send(NARROW, "PUT", "/v1/schedules/s", schedule(chain.formatted("c")))))
                    .allSatisfy(
                            answer -> assertThat(answer.expect(403).detail()).contains("tasks:submit:c"));
            assertThatThrownBy(() -> bridge.tasks()
                            .submit(TaskType.of("a", "x", String.class)
                                    .task("")
                                    .withOnDead(
                                            TaskType.of("c", "z", String.class).task(""))))
                    .isInstanceOf(TiffinException.class)
                    .hasMessageContaining("tasks:submit:c");
            send("admin", "POST", TASKS, chain.formatted("tiffin.imports")).expect(400);
        }
    }

    @Test
    void nothingNewIsTakenWhileAnOlderNodeIsInTheFleet() {
        try (TestNode node = deployment.start();
                SqliteDatabase sqlite = SqliteDatabase.open(
                        node.vertx(), Path.of(deployment.settings().get("store.sqlite.path")))) {
            http = node.http();
            send("admin", "PUT", "/v1/queues/a", "{'owner':'test','partitions':1,'concurrency':2}")
                    .expect(200);
            byte[] old =
                    json("{'id':'old','roles':['worker'],'version':'0.1.0','status':'ready','started_at':'2026-01-31T09:30:00Z'}")
                            .toString()
                            .getBytes(UTF_8);
            SqliteStateStore.open(sqlite, Clock.systemUTC())
                    .compose(state -> state.overwrite(new StateItem("nodes", "old", 1, old, null)))
                    .await();
        }
        // A node that joins such a fleet refuses from its first request.
        try (TestNode node = deployment.start()) {
            http = node.http();
            for (String field : List.of(
                    "'priority':'high'",
                    "'group':'g'",
                    "'dedupe_key':'k','dedupe_until':'ended'",
                    "'debounce':{'key':'k','wait':'1s'}",
                    "'then':{'name':'y'}",
                    "'on_dead':{'name':'y'}",
                    "'track':true")) {
                assertThat(send("admin", "POST", TASKS, "{'name':'x'," + field + "}")
                                .expect(409)
                                .detail())
                        .contains("older release");
            }
            send("admin", "PUT", "/v1/schedules/s", schedule("{'name':'x','group':'g'}"))
                    .expect(409);
            for (String setting :
                    List.of("'concurrency':3", "'groups':{'rate_limit':1}", "'names':{'x':{'concurrency':2}}")) {
                assertThat(send("admin", "PATCH", "/v1/queues/a", "{" + setting + "}")
                                .expect(409)
                                .detail())
                        .contains("older release");
            }
            send("admin", "POST", TASKS, "{'name':'x','priority':'normal'}").expect(202);
            send("admin", "PATCH", "/v1/queues/a", "{'paused':true}").expect(200);
            send("admin", "PATCH", "/v1/queues/a", "{'concurrency':null}").expect(200);
        }
    }
}
