package dev.tiffin.documents.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.platform.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SnapshotRowPlanTest {
    private static final Instant NOW = DocumentSamples.NOW;
    private static final byte[] DOCUMENT = "{}".getBytes(UTF_8);

    @ParameterizedTest
    @CsvSource({
        "PT4H, PT4H, PT59M, false",
        "PT4H, PT4H, PT1H, true",
        "PT4H, PT1H, PT1M, true",
        "PT4H, , PT1M, true",
        ", PT4H, PT1M, true",
        ", , P100D, false"
    })
    void anUnchangedRowIsStoredOnlyOnceAQuarterOfItsTtlHasPassedOrTheTtlHasChanged(
            Duration ttlThen, Duration ttlNow, Duration later, boolean stored) {
        DocumentState first = plan(DocumentState.NONE, ttlThen, "first", NOW).next();

        ImportRowPlan second = plan(first, ttlNow, "second", NOW.plus(later));

        assertThat(second.written()).isFalse();
        assertThat(second.next().expires())
                .isEqualTo(
                        !stored
                                ? first.expires()
                                : ttlNow == null
                                        ? null
                                        : NOW.plus(later).plus(ttlNow).truncatedTo(ChronoUnit.MILLIS));
        assertThat(second.next().latest().job()).isEqualTo(stored ? "second" : "first");
    }

    @Test
    void aRowAfterTheFirstReleasesErasureHidesTheVersionsBeforeIt() {
        DocumentState erased = plan(DocumentState.NONE, null, "first", NOW)
                .next()
                .erasedAgain(NOW)
                .with(DocumentProvenance.NONE);

        DocumentState back = plan(erased, null, "second", NOW.plusSeconds(1)).next();

        assertThat(back.version()).isEqualTo(3);
        assertThat(back.provenance().erasedBelow()).isEqualTo(2);
    }

    @Test
    void aDocumentThatAnUndoMadeAbsentHasForgottenItsCustomersErasureAndMustLookItUp() {
        DocumentState imported = plan(DocumentState.NONE, null, "job", NOW).next();
        ImportUndo undo = new ImportUndo("job", DocumentSamples.upsert(DocumentSamples.HOME));

        assertThat(imported.isUnusedIn(DocumentSamples.HOME)).isFalse();
        assertThat(undo.restore(imported, DocumentState.NONE, 1, NOW).next().isUnusedIn(DocumentSamples.HOME))
                .isTrue();
    }

    private static ImportRowPlan plan(DocumentState state, Duration ttl, String job, Instant at) {
        Namespace namespace =
                new Namespace("ns", "test", 1, 1, Json.object(), ttl, "none", List.of(), null, null, false);
        ImportContext context =
                new ImportContext(namespace, ImportOrder.NONE, DocumentAuthor.of("test"), at, null, true);
        return ImportRowPlan.of(state, context, DOCUMENT, new WriteStamp(at, job, 1), true, at);
    }
}
