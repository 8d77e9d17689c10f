package dev.tiffin.documents.model;

import static dev.tiffin.documents.model.DocumentSamples.HOME;
import static dev.tiffin.documents.model.DocumentSamples.NOW;
import static dev.tiffin.documents.model.DocumentSamples.after;
import static dev.tiffin.documents.model.DocumentSamples.namespace;
import static dev.tiffin.documents.model.DocumentSamples.put;
import static dev.tiffin.documents.model.DocumentSamples.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ImportRowPlanTest {
    private static final Instant EXPORT = NOW.minusSeconds(3600);

    private record Row(String document, WriteStamp stamp) {}

    @Property(seed = "4", tries = 300)
    void theNewestRowStandsHoweverRowsAreOrderedAndRepeated(@ForAll long seed) {
        Random random = new Random(seed);
        List<Row> rows = IntStream.range(0, 8)
                .mapToObj(number -> new Row(
                        random.nextInt(4) == 0 ? null : "" + random.nextInt(3),
                        new WriteStamp(EXPORT.plusSeconds(random.nextInt(3)), "job" + random.nextInt(2), number)))
                .toList();
        List<Row> deliveries = new ArrayList<>(rows);
        deliveries.addAll(rows);
        Collections.shuffle(deliveries, random);

        DocumentState entry = DocumentState.NONE;
        for (Row row : deliveries) {
            ImportRowPlan plan = row(entry, HOME, row.document(), row.stamp(), NOW);
            boolean differs = !Objects.equals(text(entry), text(plan.next()));
            assertThat(plan.next().version()).isEqualTo(entry.version() + (differs ? 1 : 0));
            assertThat(!differs || plan.written()).isTrue();
            entry = plan.next();
        }

        assertThat(text(entry))
                .isEqualTo(
                        Collections.max(rows, Comparator.comparing(Row::stamp)).document());
    }

    @Test
    void anEqualRowMovesOnlyTheStamp() {
        DocumentState first = row(DocumentState.NONE, HOME, "{\"a\":1,\"b\":2.0}", new WriteStamp(EXPORT, "m", 1), NOW)
                .next();

        ImportRowPlan reordered = row(first, HOME, "{\"b\":2.0,\"a\":1}", new WriteStamp(NOW, "m", 1), NOW);

        assertThat(reordered.announce()).isNull();
        assertThat(reordered.next().changed()).isEqualTo(first.changed());
        assertThat(row(reordered.next(), HOME, "3", new WriteStamp(NOW.minusSeconds(1), "z", 9), NOW)
                        .stale())
                .isTrue();
        assertThat(row(first, HOME, "{\"a\":1,\"b\":2.0}", new WriteStamp(EXPORT, "a", 1), NOW))
                .isEqualTo(new ImportRowPlan(first, false, null));
        assertThat(row(first, HOME, "{\"a\":1.0,\"b\":2}", new WriteStamp(NOW, "m", 1), NOW)
                        .written())
                .isTrue();
    }

    @Test
    void aRowThatFindsItselfAppliedAnnouncesItsChangeAgain() {
        WriteStamp stamp = new WriteStamp(EXPORT, "job", 1);
        DocumentState written = row(DocumentState.NONE, HOME, "1", stamp, NOW).next();
        DocumentState confirmed =
                row(written, HOME, "1", new WriteStamp(NOW, "job", 2), NOW).next();

        assertThat(row(confirmed, HOME, "1", stamp, NOW))
                .isEqualTo(new ImportRowPlan(confirmed, false, DocumentChange.Kind.WRITTEN));
    }

    @Test
    void anOldExportUndoesNoWriteOrDeleteAndNoErasureEvenInANewIncarnation() {
        WriteStamp old = new WriteStamp(EXPORT, "job", 1);
        for (DocumentEdit edit : List.of(put("1"), DocumentEdit.DELETE, DocumentEdit.ERASE)) {
            DocumentState entry = after(DocumentState.NONE, HOME, edit, NOW);
            assertThat(row(entry, HOME, "2", old, NOW).stale()).isTrue();
            assertThat(row(entry, namespace(2, null), "2", old, NOW).stale()).isEqualTo(edit.erases());
        }
    }

    @Test
    void aNamespaceThatWasDeletedBetweenTwoErasuresHeedsTheSecond() {
        DocumentState first = after(DocumentState.NONE, HOME, DocumentEdit.ERASE, EXPORT.minusSeconds(1));
        Namespace anew = namespace(2, null);

        assertThat(first.isUnusedIn(anew)).isTrue();
        DocumentState known = first.afterErasure(DocumentState.NONE.erasedAgain(NOW));
        assertThat(row(known, anew, "1", new WriteStamp(EXPORT, "job", 1), NOW).stale())
                .isTrue();
    }

    @Test
    void aRowWhoseTimeIsOnlyAssumedUndoesADeleteButNoErasure() {
        WriteStamp later = new WriteStamp(NOW.plusSeconds(1), "job", 1);
        for (DocumentEdit edit : List.of(DocumentEdit.DELETE, DocumentEdit.ERASE)) {
            DocumentState entry = after(after(DocumentState.NONE, HOME, put("1"), NOW), HOME, edit, NOW);
            for (Namespace home : List.of(HOME, namespace(2, null))) {
                assertThat(ImportRowPlan.of(entry, DocumentSamples.upsert(home), new byte[] {'1'}, later, false, NOW)
                                .stale())
                        .isEqualTo(edit.erases());
                assertThat(row(entry, home, "1", later, NOW).written()).isTrue();
            }
        }
    }

    @Test
    void anEqualRowRenewsTheTtlAndTellsCopiesEachTime() {
        Namespace tenDays = namespace(1, Duration.ofDays(10));
        DocumentState entry = row(DocumentState.NONE, tenDays, "1", new WriteStamp(NOW, "job", 1), NOW)
                .next();
        List<Integer> announced = new ArrayList<>();
        Instant today = NOW;
        for (int day = 1; day <= 13; day++) {
            today = NOW.plus(Duration.ofDays(day)).plusSeconds(day);
            ImportRowPlan plan = row(entry, tenDays, "1", new WriteStamp(today, "job", 1), today);
            entry = plan.next();
            if (plan.announce() == DocumentChange.Kind.RENEWED) {
                announced.add(day);
            }
        }

        assertThat(announced).containsExactly(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13);
        assertThat(entry.version()).isEqualTo(1);
        assertThat(entry.documentAt(today.plus(Duration.ofDays(9)))).isNotNull();
        assertThat(row(entry, namespace(1, Duration.ofDays(1)), "1", new WriteStamp(today, "job", 2), today)
                        .announce())
                .isEqualTo(DocumentChange.Kind.RENEWED);
        assertThat(row(entry, tenDays, "1", new WriteStamp(today, "job", 2), today.plus(Duration.ofDays(11)))
                        .written())
                .isTrue();
    }

    private static ImportRowPlan row(
            DocumentState entry, Namespace home, String document, WriteStamp stamp, Instant now) {
        return ImportRowPlan.of(
                entry,
                DocumentSamples.upsert(home),
                document == null ? null : document.getBytes(UTF_8),
                stamp,
                true,
                now);
    }
}
