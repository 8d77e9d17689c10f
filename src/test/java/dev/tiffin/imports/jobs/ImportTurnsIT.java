package dev.tiffin.imports.jobs;

import static dev.tiffin.imports.jobs.ImportTestClient.rows;
import static dev.tiffin.tasks.TestQueue.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.tasks.TaskGuaranteeChecker;
import dev.tiffin.tasks.TestQueue;
import dev.tiffin.tasks.TwoNodeTasksIT;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestNode;
import org.junit.jupiter.api.Test;

/** Two jobs on two nodes, under a pace that the large one uses up. */
class ImportTurnsIT {
    private static final int CHUNK_ROWS = 100;
    private static final int LARGE_ROWS = 200 * CHUNK_ROWS;

    @Test
    void aSmallJobDoesNotWaitBehindALargeOne() {
        TestDeployment deployment = TestDeployment.dynamo().with("imports.concurrency", "2");
        try (TestNode one = deployment.start();
                TestNode other = deployment.start()) {
            ImportTestClient large = ImportTestClient.of(one.http());
            ImportTestClient small = ImportTestClient.of(other.http());
            large.settings("{\"rows_per_second\":200,\"paused\":true}");
            for (int row = 1; row <= LARGE_ROWS; row += CHUNK_ROWS) {
                large.send("&job=large&first_row=" + row, rows(row, row + CHUNK_ROWS - 1));
            }
            TwoNodeTasksIT.awaitOwners(new TestQueue(one.http(), "tiffin.imports", new TaskGuaranteeChecker()), 2);
            large.settings("{\"paused\":false}");
            eventually(() ->
                    assertThat(large.report("large").get("written").asInt()).isPositive());

            assertThat(small.done(small.send("", rows(1, 20)))).isEqualTo("rows=20 written=20");
            assertThat(large.report("large").get("written").asInt()).isLessThan(LARGE_ROWS / 3);
            small.assertStored(1, 20);
            one.http().delete("/v1/imports/large").expect(200);
        }
    }
}
