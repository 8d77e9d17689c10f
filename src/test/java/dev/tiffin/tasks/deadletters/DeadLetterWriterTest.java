package dev.tiffin.tasks.deadletters;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.model.QueueSpec;
import dev.tiffin.tasks.model.TaskFlow;
import dev.tiffin.tasks.model.TaskRecord;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DeadLetterWriterTest {
    private static final TaskRecord TASK = new TaskRecord(
            "a",
            "cook",
            null,
            Map.of(),
            new TaskRecord.Payload(new byte[0], false),
            TaskRecord.Options.NONE,
            new TaskRecord.History(0, 0, 0, 1, "burnt"),
            TaskFlow.NONE);

    @Test
    void aThrottledPutFailsNeitherTheLettersBeforeItNorAnotherQueues() {
        List<Promise<Void>> puts = new ArrayList<>();
        DeadLetterWriter writer = new DeadLetterWriter((queue, tasks) -> Future.future(puts::add));
        List<Future<Void>> hot = writer.write(queue("hot"), Collections.nCopies(100, TASK));
        List<Future<Void>> calm = writer.write(queue("calm"), List.of(TASK));
        assertThat(puts).hasSize(33);

        puts.get(0).complete();
        puts.get(1).fail(Problems.overloaded("throttled"));
        List.copyOf(puts).forEach(Promise::tryComplete);

        assertThat(puts).as("none starts after the refusal").hasSize(34);
        assertThat(hot)
                .allMatch(Future::isComplete)
                .filteredOn(Future::succeeded)
                .hasSize(32);
        assertThat(calm).allMatch(Future::succeeded);
    }

    private static QueueSpec queue(String name) {
        return Json.MAPPER.convertValue(Map.of("name", name, "incarnation", "0"), QueueSpec.class);
    }
}
