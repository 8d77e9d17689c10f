package dev.tiffin.tasks.http;

import static dev.tiffin.tasks.TaskGuaranteeChecker.task;
import static dev.tiffin.tasks.TestQueue.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.tasks.SocketWorker;
import dev.tiffin.tasks.TaskGuaranteeChecker;
import dev.tiffin.tasks.TestQueue;
import dev.tiffin.tasks.queues.QueueRegistry;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestHttpClient;
import dev.tiffin.testing.TestNode;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueueRoutesIT {
    private static TestNode node;
    private static TestQueue plain;

    @BeforeAll
    static void start() {
        node = TestDeployment.dynamo().with("tasks.drain_timeout", "1s").start();
        plain = TestQueue.create(node.http(), "plain.q", "{}", new TaskGuaranteeChecker());
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @Test
    void aScheduleShowsItsTaskWithoutTheFieldsThatWereNull() {
        String schedule = """
                {"cron": "@yearly", "queue": "plain.q", "task": {"name": "a", "key": null, "payload": {"b": null}}}""";
        assertThat(node.http()
                        .put("/v1/schedules/nulls", schedule)
                        .expect(200)
                        .json()
                        .get("task"))
                .hasToString("{\"name\":\"a\",\"payload\":{\"b\":null}}");
        node.http().delete("/v1/schedules/nulls").expect(204);
    }

    @Test
    void aPutKeepsWhatAnOperatorHeldBackUnlessItSaysOtherwise() {
        TestQueue queue = TestQueue.create(
                node.http(), "{'partitions':1,'timeout':'5m','paused':true,'names':{'a':{'rate_limit':2}}}");
        String path = "/v1/queues/" + queue.name();

        ObjectNode kept = (ObjectNode)
                node.http().put(path, "{\"owner\":\"new\"}").expect(200).json();
        assertThat(kept.retain("timeout", "paused", "names"))
                .isEqualTo(
                        TestQueue.json("{'timeout':'1m','paused':true,'names':{'a':{'paused':false,'rate_limit':2}}}"));

        ObjectNode lifted = (ObjectNode) node.http()
                .put(path, "{\"owner\":\"new\",\"paused\":false,\"names\":{}}")
                .expect(200)
                .json();
        assertThat(lifted.retain("paused", "names")).isEqualTo(TestQueue.json("{'paused':false,'names':{}}"));
    }

    @Test
    void capsArePatchedOneByOneAndWhatIsShownCanBePutBack() {
        TestQueue queue = TestQueue.create(node.http(), """
                {'partitions':1,'concurrency':5,'names':{'a':{'concurrency':2}},
                 'groups':{'concurrency':3,'rate_limit':0.5,'weights':{'big':2.5,'small':0.1}}}""");
        JsonNode shown = queue.get("");
        node.http().put(queue.path(""), shown.toString()).expect(200);
        assertThat(caps(queue)).isEqualTo(((ObjectNode) shown).retain("concurrency", "names", "groups"));

        queue.patch("{'concurrency':null,'groups':{'rate_limit':null,'weights':{'big':null,'absent':null}}}");
        assertThat(caps(queue)).isEqualTo(TestQueue.json("""
                {'groups':{'concurrency':3,'weights':{'small':0.1}},'names':{'a':{'paused':false,'concurrency':2}}}"""));

        queue.patch("{'names':{'a':{'concurrency':null}},'groups':{'concurrency':null,'weights':null}}");
        assertThat(caps(queue)).isEqualTo(TestQueue.json("{'names':{}}"));
    }

    @Test
    void aPutThatLeavesOutTheCapsKeepsOnlyThoseOfNames() {
        TestQueue queue = TestQueue.create(
                node.http(),
                "{'partitions':1,'concurrency':5,'groups':{'concurrency':3},'names':{'a':{'concurrency':2}}}");
        node.http().put(queue.path(""), "{\"owner\":\"new\"}").expect(200);
        assertThat(caps(queue)).isEqualTo(TestQueue.json("{'names':{'a':{'paused':false,'concurrency':2}}}"));
    }

    private static ObjectNode caps(TestQueue queue) {
        return ((ObjectNode) queue.get("")).retain("concurrency", "names", "groups");
    }

    @Test
    void theMostNamesAndWeightsFitUnlessTheyGrowWhenStored() {
        TestQueue queue = TestQueue.create(node.http(), "{'partitions':1}");
        node.http().patch(queue.path(""), mostRules("x")).expect(200);
        assertThat(node.http()
                        .patch(queue.path(""), mostRules("x").replace("x", "y"))
                        .expect(413)
                        .json()
                        .toString())
                .contains("the limit is 300");
        queue.patch("{'names':null,'groups':null}");
        assertThat(node.http()
                        .patch(queue.path(""), mostRules("\1"))
                        .expect(413)
                        .json()
                        .toString())
                .contains("for its names, weights and purges together");
    }

    /** Each name is as long as an id may be. */
    private static String mostRules(String filler) {
        ObjectNode body = TestQueue.json("{}");
        for (int i = 100; i < 400; i++) {
            String name = i + filler.repeat(252) + "z";
            body.withObjectProperty("names")
                    .putObject(name)
                    .put("concurrency", 100_000)
                    .put("rate_limit", 0.00001);
            body.withObject("/groups/weights").put(name, 999.99);
        }
        return body.toString();
    }

    @Test
    void aQueueShowsItsDefaultsAndAPatchKeepsTheRest() {
        TestQueue queue =
                TestQueue.create(node.http(), "{'partitions':1,'rate_limit':2.50,'names':{'a':{'paused':true}}}");
        queue.patch("{'rate_limit':null,'backoff':{'max':'1h'},'names':{'b':{'rate_limit':0.5}}}");
        ObjectNode shown = (ObjectNode) queue.get("");
        assertThat(shown.remove(List.of("name", "topic"))).isEqualTo(TestQueue.json("""
                {'owner':'kitchen','partitions':1,'max_in_flight':1000,'max_backlog':10000000,'max_delayed':10000000,'timeout':'1m','max_attempts':10,
                 'backoff':{'min':'1s','max':'1h'},'paused':false,'names':{'a':{'paused':true},'b':{'paused':false,'rate_limit':0.5}},
                 'track':false,'clusters':{'submit':{'main':1},'consume':['main']},
                 'stats':{'backlog':0,'delayed':0,'in_flight':0,'oldest_age_ms':0,'dead':0,'workers':0,'stalled':false,'uncovered_names':[],
                          'waiting_by_priority':{'high':0,'normal':0,'low':0},'oldest_age_ms_by_priority':{'high':0,'normal':0,'low':0},
                          'backlog_by_cluster':{'main':0}}}"""));
        assertThat(node.http().get("/v1/queues").json().get("items").findValuesAsText("name"))
                .contains(queue.name())
                .noneMatch(QueueRegistry::isSystem);
        assertThat(node.http().get("/v1/queues?system=true").json().get("items").findValuesAsText("name"))
                .contains("tiffin.imports");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            PUT    | /v1/queues/Orders              | {'owner':'x'}                                   | 400 | not a valid queue name
            PUT    | /v1/queues/tiffin.x            | {'owner':'x'}                                   | 409 | Tiffin's own
            PUT    | /v1/queues/plain_q             | {'owner':'x'}                                   | 409 | plain.q exists
            PUT    | /v1/queues/new                 | {}                                              | 400 | owner is required
            PUT    | /v1/queues/new                 | {'owner':'x','timeuot':'1s'}                    | 400 | the nearest is 'timeout'
            PUT    | /v1/queues/new                 | {'owner':'x','colour':{}}                       | 400 | the fields are owner, partitions,
            PUT    | /v1/queues/new                 | {'owner':'x','backoff':{'min':'1h','max':'1s'}} | 400 | above its max
            PUT    | /v1/queues/new                 | {'owner':'x','backoff':'5s'}                    | 400 | an object (of min, max)
            PUT    | /v1/queues/new                 | {'owner':'x','backoff':{'initial':'5s'}}        | 400 | the fields are min, max
            PUT    | /v1/schedules/new              | {'cron':'@reboot','queue':'plain.q','task':{'name':'a'}} | 400 | such as 0 0 * * *
            PUT    | /v1/schedules/new              | {'cron':'0 0 9 ? * MON','queue':'plain.q','task':{'name':'a'}} | 400 | write '*'
            POST   | /v1/queues/plain.q/tasks       | {'name':'a','delay':'36500d','expires_at':'2100-01-01T00:00:00Z'} | 400 | could never run
            PUT    | /v1/queues/new                 | {'owner':'x','rate_limit':1e-400}               | 400 | rate_limit must be
            PUT    | /v1/queues/new                 | {'owner':'x','webhook':{'url':'http://127.0.0.1:1/'}} | 400 | webhooks.allow
            PUT    | /v1/queues/new                 | {'owner':'x','clusters':{'submit':{'b':1},'consume':['b']}} | 400 | has only main
            PATCH  | /v1/queues/plain.q             | {'concurrency':0}                               | 400 | concurrency must be
            PATCH  | /v1/queues/plain.q             | {'names':{'a':{'concurrency':1.5}}}             | 400 | concurrency must be
            PATCH  | /v1/queues/plain.q             | {'groups':5}                                    | 400 | an object (of concurrency, rate_limit, weights)
            PATCH  | /v1/queues/plain.q             | {'groups':{'weight':{'a':2}}}                   | 400 | the nearest is 'weights'
            PATCH  | /v1/queues/plain.q             | {'groups':{'weights':{'a':1001}}}               | 400 | from 0.01 to 1000
            PATCH  | /v1/queues/plain.q             | {'groups':{'weights':{'a ':2}}}                 | 400 | force=true
            PATCH  | /v1/queues/plain.q             | {'partitions':9}                                | 409 | force=true
            PATCH  | /v1/queues/plain.q?force=true  | {'partitions':7}                                | 409 | can't remove
            PATCH  | /v1/queues/plain.q             | [1]                                             | 400 | must be an object
            PATCH  | /v1/queues/absent              | {}                                              | 404 | create it with PUT
            POST   | /v1/queues/absent/tasks        | {'name':'a'}                                    | 404 | create it with PUT
            POST   | /v1/queues/tiffin.imports/tasks | {'name':'a'}                                   | 409 | Tiffin's own
            POST   | /v1/queues/plain.q/tasks       | {'name':                                        | 400 | invalid JSON
            POST   | /v1/queues/plain.q/tasks       | [{'name':'a'},{'payload':1}]                    | 400 | /1/name is required
            POST   | /v1/queues/plain.q/tasks       | {'name':'a','delay':5}                          | 400 | a duration like
            POST   | /v1/queues/plain.q/tasks       | {'name':'a','delay':'1s','run_at':'2030-01-01T00:00:00Z'} | 400 | beside delay
            POST   | /v1/queues/plain.q/tasks       | {'name':'a','run_at':'2030-01-01 00:00'}        | 400 | RFC 3339
            POST   | /v1/queues/plain.q/tasks       | {'name':'a','payload_base64':'*'}               | 400 | not base64
            POST   | /v1/queues/plain.q/tasks       | {'name':'a','key':''}                           | 400 | key must not be empty
            POST   | /v1/queues/plain.q/tasks       | {'name':'a','headers':{'n':1}}                  | 400 | must be a string
            DELETE | /v1/queues/plain.q/tasks/x     | {}                                              | 404 | does not track
            POST   | /v1/queues/plain.q/purge       | {'before':'2999-01-01T00:00:00Z'}               | 400 | in the future
            POST   | /v1/queues/plain.q/dead/discard | {'all':false}                                  | 400 | exactly one of
            POST   | /v1/queues/plain.q/dead/redrive | {'all':true,'before':'soon'}                   | 400 | RFC 3339
            POST   | /v1/queues/plain.q/dead/redrive | {'ids':['a'],'before':'2026-01-31T09:30:00Z'}  | 400 | beside ids
            PUT    | /v1/schedules/s | {'cron':'* * *','queue':'plain.q','task':{'name':'a'}}           | 400 | has 3 fields
            PUT    | /v1/schedules/s | {'cron':'0 0 30 2 *','queue':'plain.q','task':{'name':'a'}}      | 400 | never comes
            PUT    | /v1/schedules/s | {'cron':'*/0 * * * *','queue':'plain.q','task':{'name':'a'}}     | 400 | not a usable cron
            PUT    | /v1/schedules/s | {'cron':'* * * * *','timezone':'Mars','queue':'plain.q','task':{'name':'a'}} | 400 | a time zone like
            PUT    | /v1/schedules/s | {'cron':'* * * * *','queue':'plain.q','task':{'name':'a','id':'x'}} | 400 | each tick
            PUT    | /v1/schedules/s | {'cron':'* * * * *','queue':'absent','task':{'name':'a'}}        | 404 | no queue
            """)
    void badInputIsRefusedWithItsCauseAndStoresNothing(
            String method, String path, String body, int status, String cause) {
        TestHttpClient.Answer answer = node.http()
                .send(method, path, body.replace('\'', '"').getBytes(UTF_8))
                .expect(status);
        assertThat(answer.detail()).contains(cause);
        assertThat(answer.json().path("outcome").asText()).isEqualTo("not_stored");
        assertThat(plain.stats().get("backlog").asInt()).isZero();
    }

    @Test
    void submitsPastTheLimitsAre413() {
        assertThat(plain.post("/tasks", "{'name':'a','payload':'" + "x".repeat(256 << 10) + "'}")
                        .expect(413)
                        .detail())
                .contains("262144");
        assertThat(plain.post("/tasks", "[" + "{'name':'a'},".repeat(10_000) + "{'name':'a'}]")
                        .expect(413)
                        .detail())
                .contains("10001 tasks");
        plain.post("/tasks", "{'name':'a','headers':{'h':'" + "x".repeat(20_000) + "'}}")
                .expect(413);
    }

    @Test
    void traceHeadersOfAUsualSizeFitBesideFullHeaders() {
        TestQueue queue = TestQueue.create(node.http(), "{'partitions':1}");
        String trace = "'traceparent':'00-1f2e3d4c5b6a79881f2e3d4c5b6a7988-0a1b2c3d4e5f6071-01','tracestate':'a=b'";
        String many = IntStream.range(0, 64).mapToObj(i -> "'h" + i + "':'',").collect(Collectors.joining());
        String large = "'h':'" + "x".repeat((16 << 10) - 8) + "',";
        String task = "{'name':'a','headers':{%s}}";

        queue.post("/tasks", task.formatted(many + trace)).expect(202);
        queue.post("/tasks", task.formatted(large + trace)).expect(202);
        queue.post("/tasks", task.formatted(many + "'more':''")).expect(413);
        queue.post("/tasks", task.formatted(large + "'tracestate':'" + "x".repeat(513) + "'"))
                .expect(413);
    }

    @Test
    void aFullQueueShedsLoadUntilItDrains() {
        TestQueue queue = TestQueue.create(node.http(), "{'partitions':1,'max_backlog':10}");
        queue.submit(IntStream.range(0, 10).mapToObj(i -> task("cook", i)));
        TestHttpClient.Answer refused = queue.post("/tasks", "{'name':'cook'}").expect(429);
        assertThat(refused.detail()).contains("max_backlog of 10");
        assertThat(refused.header("Retry-After")).isNotNull();
        eventually(() -> assertThat(queue.stats().get("oldest_age_ms").asLong()).isGreaterThan(200));
        try (SocketWorker worker = queue.worker()) {
            queue.checker().verify();
            eventually(() -> queue.post("/tasks", "{'name':'cook'}").expect(202));
        }
    }

    @Test
    void aPurgeCancelsWhatCameBeforeDelayedTasksToo() {
        TestQueue queue = TestQueue.create(node.http(), "{'partitions':2,'track':true}");
        queue.submit("{'name':'a','id':'old'}", "{'name':'a','id':'delayed','delay':'1s'}");
        queue.post("/purge", "{'before':'" + Instant.now().plusSeconds(1) + "'}")
                .expect(204);
        queue.submit("{'name':'a','id':'named'}", "{'name':'b','id':'kept'}");
        queue.post("/purge", "{'name':'a','before':'" + Instant.now().plusSeconds(1) + "'}")
                .expect(204);
        queue.submit("{'name':'a','id':'later','delay':'1500ms'}");
        List<String> purged = List.of("old", "delayed", "named");
        assertThat(purged).extracting(queue::state).containsOnly("cancelled");
        purged.forEach(queue.checker()::ended);
        try (SocketWorker worker = queue.worker()) {
            queue.checker().verify();
            queue.awaitBacklog(0);
            assertThat(purged).extracting(queue.checker()::starts).containsOnly(0);
        }
    }

    @Test
    void aQueueWithWorkIsDeletedOnlyByForceAndComesBackEmptyToTheSameWorker() {
        TestQueue queue = TestQueue.create(node.http(), "{'partitions':1}");
        queue.submit("{'name':'cook','id':'now'}");
        assertThat(node.http().delete(queue.path("")).expect(409).detail()).contains("1 unfinished");
        try (SocketWorker worker = queue.holdingWorker()) {
            worker.settle(worker.next(), "fail");
            queue.awaitDead(1);
            queue.awaitBacklog(0);
            assertThat(node.http().delete(queue.path("")).expect(409).detail()).contains("1 dead letters");
            queue.post("/dead/discard", "{'all':true}").expect(200);
            queue.submit("{'name':'cook','id':'later','delay':'1h'}");
            assertThat(node.http().delete(queue.path("")).expect(409).detail()).contains("delayed");

            queue.submit("{'name':'cook','id':'running'}");
            JsonNode running = worker.next();
            node.http().delete(queue.path("?force=true")).expect(204);
            node.http().get(queue.path("")).expect(404);
            eventually(() -> assertThat(worker.stops)
                    .containsExactly(running.get("delivery").asText()));

            TestQueue again = TestQueue.create(node.http(), queue.name(), "{'partitions':1}", queue.checker());
            again.submit("{'name':'cook','id':'fresh'}");
            JsonNode fresh = worker.next();
            assertThat(fresh.get("id").asText()).isEqualTo("fresh");
            worker.settle(fresh, "done");
            again.awaitBacklog(0);
            node.http().delete(queue.path("")).expect(204);
        }
    }

    @Test
    void newPartitionsAreWorkedAtOnce() {
        TestQueue queue = TestQueue.create(node.http(), "{'partitions':1}");
        try (SocketWorker worker = queue.worker()) {
            queue.submit(IntStream.range(0, 20).mapToObj(i -> task("cook", i)));
            queue.checker().verify();
            node.http().patch(queue.path("?force=true"), "{\"partitions\":3}").expect(200);
            eventually(() -> assertThat(queue.items("/partitions"))
                    .hasSize(3)
                    .allMatch(partition -> partition.get("node").isTextual()));
            queue.submit(IntStream.range(20, 100).mapToObj(i -> task("cook", i)));
            queue.checker().verify().exactlyOnce();
        }
    }

    @Test
    void aCancelledTaskLeavesItsDedupeKeyToAnother() {
        TestQueue queue = TestQueue.create(node.http(), "{'partitions':1,'track':true}");
        queue.submit(
                "{'name':'a','id':'first','key':'k','dedupe_key':'one'}",
                "{'name':'a','id':'same','key':'k','dedupe_key':'two'}");
        List.of("first", "same")
                .forEach(id -> node.http().delete(queue.path("/tasks/" + id)).expect(200));
        queue.post(
                        "/tasks",
                        "[{'name':'a','id':'second','dedupe_key':'one'},{'name':'a','id':'same','dedupe_key':'two'}]")
                .expect(202);
        try (SocketWorker worker = queue.worker()) {
            queue.awaitBacklog(0);
            assertThat(List.of("first", "second", "same"))
                    .extracting(queue::state)
                    .containsExactly("cancelled", "done", "done");
        }
    }

    @Test
    void aResultOfTheLargestSizeAndDepthFitsInAnItemHoweverItIsEscaped() {
        TestQueue queue = TestQueue.create(node.http(), "{'partitions':1,'track':true}");
        queue.submit("{'name':'a','id':'big'}");
        String result = "[".repeat(60) + "\"\",".repeat(87_000) + "1.10" + "]".repeat(60);
        try (SocketWorker worker = queue.holdingWorker()) {
            worker.settle(worker.next(), "done", "{\"result\":" + result + "}");
            queue.awaitState("big", "done");
            assertThat(node.http().get(queue.path("/tasks/big")).body()).contains(result);
        }
    }

    @Test
    void aQueueThatAScheduleFeedsIsNotDeletedUnawares() {
        TestQueue queue = TestQueue.create(node.http(), "{'partitions':1}");
        node.http()
                .put(
                        "/v1/schedules/yearly",
                        TestQueue.json("{'cron':'0 0 1 1 *','task':{'name':'a'}}")
                                .put("queue", queue.name())
                                .toString())
                .expect(200);
        assertThat(node.http().delete(queue.path("")).expect(409).detail()).contains("schedule yearly");
        node.http().delete("/v1/schedules/yearly").expect(204);
        node.http().delete(queue.path("")).expect(204);
    }
}
