package dev.tiffin.tools.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.Outcome;
import dev.tiffin.api.TaskType;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestNode;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandsIT {
    private static final AtomicBoolean BROKEN = new AtomicBoolean(true);
    private static final Promise<Outcome> STUCK = Promise.promise();
    private static TestNode node;

    @BeforeAll
    static void start() {
        node = TestDeployment.sqlite()
                .start(handlers -> handlers.handle(
                                TaskType.of("echoes", "echo", JsonNode.class),
                                task -> Future.succeededFuture(Outcome.done(task.payload())))
                        .handle(
                                TaskType.of("flows", "echo", JsonNode.class),
                                task -> Future.succeededFuture(Outcome.done(task.payload())))
                        .handle(TaskType.of("mail", "hang", Integer.class), task -> STUCK.future())
                        .handle(
                                TaskType.of("mail", "send", Integer.class),
                                task -> Future.succeededFuture(
                                        BROKEN.get() ? Outcome.fail("no\n\033[2Jserver") : Outcome.done())));
    }

    @AfterAll
    static void stop() {
        STUCK.complete(Outcome.done());
        node.close();
    }

    @Test
    void aDocumentsHistory() {
        String put = "namespace put kept --owner growth --schema examples/prefs.schema.json";
        JsonNode namespace =
                tiffin(put + " --history 30d --max-cleared 0.25 --json").json();
        assertThat(namespace.get("history") + " " + namespace.get("max_cleared"))
                .isEqualTo("\"30d\" 0.25");
        assertThat(tiffin("history 42 kept").ok()).isEqualTo("Customer 42 has no history in kept.\n");
        node.http()
                .put("/v1/customers/42/metadata/kept", "{\"diet\": \"vegan\"}")
                .expect(200);
        node.http().delete("/v1/customers/42/metadata/kept").expect(200);

        assertThat(tiffin("history 42 kept").ok().lines().map(line -> line.replaceAll(" +(\\S+Z +)?", " ")))
                .containsExactly(
                        "VERSION UPDATED_AT BY JOB DATA",
                        "2 anonymous - (deleted)",
                        "1 anonymous - {\"diet\":\"vegan\"}");
        CommandRun newest = tiffin("history 42 kept --limit 1 --json");
        assertThat(newest.json().get("items")).hasSize(1);
        assertThat(newest.err()).contains("raise --limit");
        tiffin("history 42 missing").fails(1, "there is no namespace");
        assertThat(tiffin(put).err()).contains("drops --history 30d", "drops --max-cleared 0.25");

        tiffin("namespace delete kept").ok();
        awaitOutput("namespace list", "There are no namespaces.");
    }

    @Test
    void namespacesAndDocuments(@TempDir Path folder) throws IOException {
        assertThat(tiffin("namespace put prefs --owner growth --ttl 30d --schema examples/prefs.schema.json")
                        .ok())
                .isEqualTo("Namespace prefs is at version 1.\n");
        assertThat(tiffin("namespace list").ok()).isEqualTo("""
                NAME   OWNER   VERSION  TTL  STATE
                prefs  growth  1        30d  active
                """);
        node.http().put("/v1/customers/%40a%2Fb%20%C3%A9%3F/metadata/prefs", "{\"diet\":\"vegan\"}");
        assertThat(tiffin("get --consistent --namespace prefs", "@a/b é?").ok())
                .containsPattern("prefs +1 .*\\{\"diet\":\"vegan\"}");
        assertThat(tiffin("get ..").ok()).isEqualTo("Customer .. has no documents.\n");

        String stricter = Files.writeString(folder.resolve("s.json"), "\uFEFF{\"required\": [\"phone\"]}\r\n")
                .toString();
        tiffin("namespace put prefs --owner growth --schema", stricter).fails(1, "phone");
        tiffin("namespace put prefs --owner growth --schema", stricter).fails(1, "(--force overrides)");
        assertThat(tiffin("namespace put prefs --owner growth --force --on-change loyalti:review --schema", stricter)
                        .err()
                        .lines())
                .containsExactly(
                        "tiffin: this drops --ttl 30d",
                        "tiffin: there is no queue 'loyalti'; changes wait until it is created");
        assertThat(tiffin("namespace get prefs --json").json().path("version").asInt())
                .isEqualTo(2);
        assertThat(tiffin("namespace put prefs --owner growth --dry-run --force --on-change a:b --schema", stricter)
                        .err())
                .containsOnlyOnce("this drops")
                .contains("this drops --on-change loyalti:review");
        tiffin("namespace put prefs --owner growth --schema absent.json").fails(1, "there is no such file");
        tiffin("namespace delete prefs").ok();
        awaitOutput("namespace list", "There are no namespaces.");
    }

    @Test
    void aQueuesSettingsAreSetOneByOne() {
        tiffin(
                        "queue put tuned --owner ops --partitions 2 --max-in-flight 5 --max-backlog 9 --max-delayed 7 --timeout 1m --max-attempts 3"
                                + " --backoff-min 1s --backoff-max 2s --rate-limit 0.5 --submit-to main=1 --consume-from main")
                .ok();
        tiffin("queue set tuned --reset rate-limit").fails(1, "the nearest is 'rate_limit'");
        tiffin("queue set tuned --backoff-max 9s --reset rate_limit").ok();
        tiffin("queue pause tuned --name slow").ok();

        JsonNode queue = tiffin("queue get tuned --json").json();
        assertThat(queue.path("backoff")).hasToString("{\"min\":\"1s\",\"max\":\"9s\"}");
        assertThat(queue.path("max_delayed").asInt()).isEqualTo(7);
        assertThat(queue.hasNonNull("rate_limit")).isFalse();
        assertThat(queue.at("/names/slow/paused").asBoolean()).isTrue();
        assertThat(tiffin("queue list").ok()).containsPattern("tuned +ops +partly paused +0 +- +0 +0 +0 +0\n");
        assertThat(tiffin("queue partitions tuned").ok()).hasLineCount(3);
        tiffin("queue set tuned --timeout soon").fails(1, "must be a duration");
        tiffin("submit tuned slow --wait 1ms").fails(1, "still queued");
        tiffin("queue purge tuned").ok();
        for (String command : List.of("purge tuned --name", "limit tuned", "pause tuned --name")) {
            tiffin("queue " + command, "sms ").fails(1, "space");
            tiffin("queue " + command, "sms ", "--force").ok();
        }
        tiffin("queue delete tuned --force").ok();
        tiffin("submit tuned slow").fails(1, "tuned");
    }

    @Test
    void capsAndGroupRulesAreSetAndLiftedOneByOne() {
        tiffin(
                        "queue put capped --owner ops --partitions 1 --concurrency 5 --group-concurrency 2 --group-rate-limit 0.5"
                                + " --group-weight a.example=2.5 --group-weight b=3")
                .ok();
        assertThat(tiffin("queue cap capped charge 4").ok()).isEqualTo("Task charge is capped at 4 at once.\n");
        JsonNode queue = tiffin(
                        "queue set capped --group-weight c=4 --reset groups.weights.a.example,groups.concurrency --json")
                .json();

        assertThat(queue.path("concurrency").asInt()).isEqualTo(5);
        assertThat(queue.at("/names/charge/concurrency").asInt()).isEqualTo(4);
        assertThat(queue.path("groups").hasNonNull("concurrency")).isFalse();
        assertThat(queue.at("/groups/rate_limit").asDouble()).isEqualTo(0.5);
        assertThat(queue.at("/groups/weights")).hasToString("{\"b\":3,\"c\":4}");
        assertThat(tiffin("queue cap capped charge --json").json().path("names"))
                .isEmpty();
        tiffin("queue delete capped").ok();
    }

    @Test
    void eachOnChangeHasItsOwnDebounce() {
        String put = "namespace put menus --owner ops --schema examples/prefs.schema.json --on-change a:x";
        JsonNode entries = tiffin(put + " --on-change b:y --debounce-wait 5s --debounce-max-wait 1m --json")
                .json()
                .path("on_change");

        assertThat(entries.get(0).hasNonNull("debounce")).isFalse();
        assertThat(entries.get(1).path("debounce")).hasToString("{\"wait\":\"5s\",\"max_wait\":\"1m\"}");
        assertThat(tiffin(put + " --on-change b:y").err())
                .containsOnlyOnce("this drops")
                .contains("--debounce-wait of b:y");
        tiffin("namespace delete menus").ok();
        await().atMost(Duration.ofMinutes(2))
                .untilAsserted(() -> assertThat(tiffin("namespace list").ok()).doesNotContain("menus"));
    }

    @Test
    void aBatchsMembersAreFoundThenRunOrCancelled() {
        tiffin("queue put flows --owner ops --partitions 1").ok();
        assertThat(tiffin("batch open b/1 flows echo 7 --id callback --track --abandon-after 2d")
                        .ok())
                .isEqualTo("Batch b/1 is open.\n");
        tiffin(
                        "submit flows echo 1 --id first --batch b/1 --delay 1d --group pune --priority high --then",
                        "{\"name\": \"echo\", \"payload\": 19.90, \"id\": \"next\", \"track\": true}")
                .ok();
        tiffin("submit flows unhandled --id second --batch b/1 --group goa").ok();
        assertThat(tiffin("batch close b/1 2").ok()).isEqualTo("Batch b/1 is closed.\n");

        assertThat(tiffin("task list flows").ok())
                .containsPattern("first +echo +scheduled .* high +pune")
                .containsPattern("second +unhandled +queued");
        assertThat(tiffin("task list flows --group goa").ok()).doesNotContain("first");
        assertThat(tiffin("task list flows --limit 1").err()).contains("raise --limit");
        assertThat(tiffin("task list flows --state scheduled --due-before 2020-01-01T00:00:00Z")
                        .ok())
                .isEqualTo("No such task waits.\n");
        String ref = tiffin("task list flows --id first --json")
                .json()
                .at("/items/0/ref")
                .asText();
        tiffin("task run flows first --ref", ref).ok();
        tiffin("task cancel flows second").ok();

        awaitOutput("task get flows next", "19.90");
        awaitOutput("task get flows callback", "done");
        awaitOutput("batch list --state done", "b/1");
        assertThat(tiffin("batch get b/1").ok()).containsPattern("cancelled +1");
        tiffin("batch abandon b/1").fails(1, "b/1");
        assertThat(tiffin("submit flows echo 2 --debounce k --debounce-wait 50ms --debounce-max-wait 1m --wait 1m")
                        .ok())
                .containsPattern("state +done");
        tiffin("submit flows echo 3 --debounce k").fails(1, "--debounce-wait");
        tiffin("submit flows echo 3 --dedupe-until ended").fails(1, "dedupe_key");
        tiffin("submit flows echo --on-dead {oops}").fails(1, "--on-dead: invalid JSON");
    }

    @Test
    void aTaskIsAwaitedReadAndCancelled() {
        tiffin("queue put echoes --owner ops --track").ok();

        assertThat(tiffin("submit echoes echo --wait 1m --json", "{\"total\": 19.90}")
                        .json()
                        .path("result"))
                .hasToString("{\"total\":19.90}");
        assertThat(tiffin("submit echoes echo 1 --id a/b --delay 1h").ok()).isEqualTo("a/b\n");
        assertThat(tiffin("task get echoes a/b").ok()).containsPattern("state +scheduled");
        tiffin("task get echoes a/b --wait 300ms").fails(1, "still scheduled after 300ms");
        tiffin("task get echoes a/b --wait soon").fails(2, "--wait must be a duration");
        assertThat(tiffin("task cancel echoes a/b").ok()).isEqualTo("Task a/b is cancelled.\n");
        tiffin("submit echoes echo 2 --id soon --delay 500ms").ok();
        assertThat(tiffin("task get echoes soon --wait 2h").ok()).containsPattern("state +done");
        tiffin("submit echoes unhandled --wait 1ms").fails(1, "still queued");
        tiffin("submit echoes echo {oops}").fails(1, "the payload: invalid JSON");
    }

    @Test
    void deadLettersAreListedSafelyThenRedrivenOrDiscarded() {
        tiffin("queue put mail --owner ops --track --timeout 10m").ok();
        tiffin("submit mail send 1 --id first").ok();
        tiffin("submit mail hang 1 --id stuck").ok();
        awaitOutput("queue running mail", "stuck");
        awaitOutput("queue workers mail", "hang");
        tiffin("task fail mail stuck --ref main:0:99").fails(1, "with the ref 'main:0:99'");
        tiffin("task fail mail stuck").ok();
        awaitOutput("dead list mail", "first", "stuck", "no\\n\\u001b[2Jserver");
        assertThat(tiffin("dead list mail --limit 1").err()).contains("raise --limit");
        assertThat(tiffin("dead list mail --error server").ok())
                .contains("first")
                .doesNotContain("stuck");
        assertThat(tiffin("dead count mail --id stuck").ok()).startsWith("1 dead letter ");

        BROKEN.set(false);
        assertThat(tiffin("dead redrive mail --name send").ok()).isEqualTo("Redrove 1 dead letter.\n");
        awaitOutput("task get mail first", "done");
        assertThat(tiffin("dead discard mail stuck --json").ok()).isEqualTo("{\"count\":1}\n");
        tiffin("dead redrive mail mistyped").fails(1, "no dead letter with the id 'mistyped'");
        assertThat(tiffin("dead list mail").ok()).isEqualTo("There are no dead letters.\n");
    }

    @Test
    void schedules() {
        tiffin("queue put reports --owner ops").ok();
        tiffin("schedule put nightly reports daily {} --timezone Asia/Kolkata --cron", "0 3 1 1 *")
                .ok();

        assertThat(tiffin("schedule list").ok()).containsPattern("nightly +0 3 1 1 \\* +Asia/Kolkata +reports");
        assertThat(tiffin("schedule get nightly --json").json().at("/task/name").asText())
                .isEqualTo("daily");
        tiffin("schedule put nightly reports daily --cron never").fails(1, "cron");
        assertThat(tiffin("schedule pause nightly").ok()).isEqualTo("Schedule nightly is paused.\n");
        assertThat(tiffin("schedule get nightly").ok())
                .containsPattern("paused +true")
                .doesNotContain("next_at");
        assertThat(tiffin("schedule resume nightly --json").json().has("next_at"))
                .isTrue();
        tiffin("schedule pause weekly").fails(1, "no schedule");
        tiffin("schedule delete nightly").ok();
        assertThat(tiffin("schedule list --json").ok()).isEqualTo("{\"items\":[]}\n");
    }

    private static void awaitOutput(String words, String... parts) {
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(tiffin(words).ok()).contains(parts));
    }

    /** {@code words} are split at spaces, and {@code whole} follow them as they are. */
    private static CommandRun tiffin(String words, String... whole) {
        return CommandRun.of(Stream.of(words.split(" "), whole, new String[] {
                    "--url", node.http().url()
                })
                .flatMap(Stream::of)
                .toList());
    }
}
