package dev.tiffin.documents.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.api.TiffinException;
import dev.tiffin.documents.model.DocumentEdit;
import dev.tiffin.documents.model.DocumentWriteRequest;
import dev.tiffin.documents.model.WritePrecondition;
import dev.tiffin.platform.async.Deadline;
import dev.tiffin.platform.json.Problems;
import io.vertx.core.Promise;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class PendingWriteTest {
    private final Promise<DocumentWriteRequest.Result> answer = Promise.promise();

    @Test
    void aWriteThatTimedOutUnsentIsNeverSent() {
        PendingWrite write = pending(Duration.ofHours(1));
        write.timeOut();

        assertThat(outcome()).isEqualTo(TiffinException.WriteOutcome.NOT_STORED);
        assertThat(write.markSent()).isFalse();
    }

    @Test
    void aWriteThatTimesOutAfterItWasSentMayBeStored() {
        PendingWrite write = pending(Duration.ofHours(1));
        assertThat(write.failIfOverdue()).isFalse();
        assertThat(write.markSent()).isTrue();
        write.timeOut();
        write.markNotStored();

        assertThat(outcome()).isEqualTo(TiffinException.WriteOutcome.UNKNOWN);
        assertThat(write.markSent()).isFalse();
    }

    @Test
    void aWriteThatLostToAnotherAndThenTimesOutIsNotStored() {
        PendingWrite write = pending(Duration.ofHours(1));
        write.markSent();
        write.markNotStored();
        write.timeOut();

        assertThat(outcome()).isEqualTo(TiffinException.WriteOutcome.NOT_STORED);
    }

    @Test
    void theWriterEndsAnOverdueWriteWithoutTheCallersTimer() {
        assertThat(pending(Duration.ZERO).failIfOverdue()).isTrue();
        assertThat(outcome()).isEqualTo(TiffinException.WriteOutcome.NOT_STORED);
    }

    private PendingWrite pending(Duration allowed) {
        DocumentWriteRequest write =
                new DocumentWriteRequest("c", "ns", DocumentEdit.DELETE, WritePrecondition.NONE, null, "test");
        return new PendingWrite(write, Deadline.after(allowed), () -> Problems.unavailable("late", null), answer);
    }

    private TiffinException.WriteOutcome outcome() {
        return Problems.of(answer.future().cause()).outcome().orElseThrow();
    }
}
