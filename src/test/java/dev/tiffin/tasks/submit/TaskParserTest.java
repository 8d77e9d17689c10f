package dev.tiffin.tasks.submit;

import static dev.tiffin.tasks.TestQueue.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.Task;
import dev.tiffin.api.TaskType;
import dev.tiffin.api.TiffinException;
import dev.tiffin.client.SubmitJson;
import dev.tiffin.platform.calls.TaskRequest;
import dev.tiffin.platform.calls.UserValues;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.model.TaskFlow;
import dev.tiffin.tasks.model.TaskFlowJson;
import dev.tiffin.tasks.model.TaskRecord;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TaskParserTest {
    private final TaskParser parser = new TaskParser(
            new RequestLimits(320 << 10, 8, 40, 1000, 3, 10, 1000, 1000, Duration.ofSeconds(5)),
            Clock.fixed(Instant.parse("2026-01-31T09:30:00Z"), ZoneOffset.UTC));

    private TaskRecord parse(String queue, ObjectNode task) {
        return parser.parseOne(queue, RequestField.root(task));
    }

    private static void refused(ThrowingCallable call, int status, String detail) {
        assertThatThrownBy(call)
                .hasMessageContaining(detail)
                .isInstanceOfSatisfying(
                        TiffinException.class,
                        problem -> assertThat(problem.status()).isEqualTo(status));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'priority':'urgent'                            | priority must be one of high, normal, low
            'priority':1                                   | priority must be a string
            'group':{}                                     | group must be a string or an integer
            'dedupe_key':'k','dedupe_until':'finished'     | dedupe_until must be started, ended or a duration
            'debounce':'5s'                                | debounce must be an object
            'debounce':{'key':'k'}                         | /debounce/wait is required
            'debounce':{'key':'k','wait':'0s'}             | /debounce/wait must be from 1ms
            'debounce':{'key':'k','wait':'1s'},'batch':'b' | debounce can't be given beside batch
            'debounce':{'key':'k','wait':'1h'},'expires_at':'2026-01-31T10:00:00Z'     | expires_at is before the debounce's wait is over
            'delay':'1d','then':{'name':'a','expires_at':'2026-01-31T10:00:00Z'}       | /then/expires_at is before the tasks ahead of it
            'then':{'name':'a','delay':'1d','on_dead':{'name':'b','expires_at':'2026-01-31T10:00:00Z'}} | /then/on_dead/expires_at is before the tasks ahead of it
            'track':'yes'                                  | track must be true or false
            'queue':'other'                                | queue is not a known field
            'parent':{}                                    | parent is not a known field
            'then':[{'name':'a'}]                          | then must be an object
            'then':{}                                      | /then/name is required
            'then':{'name':'a','queue':'Bad Name'}         | /then/queue must be a queue's name
            'on_dead':{'name':'a','batch':'b'}             | /on_dead/batch can't be given in a next task
            'then':{'name':'a','then':{'name':'b','dely':'1s'}}                        | /then/then/dely is not a known field
            'then':{'name':'a','delay':'1h','expires_at':'2026-01-31T10:00:00Z'}       | /then/expires_at is before the task is due
            """)
    void aBadValueIsRefusedAtItsPlace(String fields, String detail) {
        refused(() -> parse("q", json("{'name':'cook'," + fields + "}")), 400, detail);
    }

    @Test
    void aTaskThatExpiresWithinItsWaitIsTakenIfMaxWaitMayEndItsBurstSooner() {
        String task =
                "{'name':'cook','debounce':{'key':'k','wait':'1h','max_wait':'2h'},'expires_at':'2026-01-31T10:00:00Z'}";

        assertThat(parse("q", json(task)).options().expiresAt()).isNotNull();
    }

    @Test
    void defaultsLeaveATaskInTheEnvelopeThatEveryReleaseReads() {
        assertThat(parse("q", json("{'name':'cook','priority':'normal','track':false,'then':null}"))
                        .flow())
                .isEqualTo(TaskFlow.NONE);
    }

    @Test
    void nextIdsFollowFromTheFirstTasksQueueAndIdAlone() {
        ObjectNode chain = json("{'name':'a','id':'1','then':{'name':'b','then':{'name':'c'}},'on_dead':{'name':'d'}}");
        List<String> ids = nextIds("q", chain);
        assertThat(ids).hasSize(3).doesNotHaveDuplicates().isEqualTo(nextIds("q", chain));
        assertThat(nextIds("other", chain)).doesNotContainAnyElementsOf(ids);
        assertThat(nextIds("q", chain.put("id", "2"))).doesNotContainAnyElementsOf(ids);
    }

    private List<String> nextIds(String queue, ObjectNode task) {
        return parse(queue, task)
                .flow()
                .descendants()
                .map(next -> next.task().id())
                .toList();
    }

    @Test
    void aNextTaskIsShownAsItWasSubmittedWithTheQueueThatItInherits() {
        ObjectNode next = json("""
                {'id':'n','queue':'other','name':'b','key':'k','payload':{'price':1.10},'headers':{'h':'é'},'dedupe_key':'d',
                 'dedupe_until':'ended','delay':'90s','expires_at':'2027-01-01T00:00:00Z','timeout':'2m','max_attempts':3,
                 'priority':'low','group':'g','track':true,
                 'then':{'id':'m','name':'c','payload_base64':'AP8=','run_at':'2026-02-01T00:00:00Z'},
                 'on_dead':{'id':'o','name':'d','payload':null,'debounce':{'key':'x','wait':'1s','max_wait':'1m'}}}""");
        TaskRecord task = parse("q", Json.object().put("name", "a").set("then", next));
        next.withObjectProperty("then").put("queue", "other");
        next.withObjectProperty("on_dead").put("queue", "other");
        assertThat(Json.sorted(Json.parse(Json.bytes(TaskFlowJson.of(task.flow().then())))))
                .isEqualTo(Json.sorted(next));
    }

    @Test
    void aChainIsBoundedInCountAndInBytes() {
        ObjectNode chain = json("{'name':'a'}");
        for (int i = 0; i < 64; i++) {
            chain = json("{'name':'a'}").set("then", chain);
        }
        assertThat(nextIds("q", chain)).hasSize(64);
        ObjectNode longer = chain.set("on_dead", json("{'name':'a'}"));
        refused(() -> parse("q", longer), 413, "may hold 64 tasks");

        ObjectNode half = json("{'name':'a'}").put("payload", "x".repeat(192 << 10));
        ObjectNode large = json("{'name':'a'}").<ObjectNode>set("then", half).set("on_dead", half);
        refused(() -> parse("q", large), 413, "the limit is 393216");
    }

    @Test
    void aFewJavaObjectsThatStandForBillionsOfTasksAreRefusedUnread() {
        Task<String> task = TaskType.of("q", "a", String.class).task("");
        for (int i = 0; i < 40; i++) {
            task = task.withThen(task).withOnDead(task);
        }
        List<Task<String>> tasks = List.of(task);
        refused(() -> TaskRequest.allOf(tasks), 413, "may hold 64 tasks");
        refused(() -> SubmitJson.tasks(tasks, UserValues.CODEC, Map.of()), 413, "may hold 64 tasks");
    }
}
