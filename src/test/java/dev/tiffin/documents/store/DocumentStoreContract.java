package dev.tiffin.documents.store;

import static dev.tiffin.documents.model.DocumentSamples.HOME;
import static dev.tiffin.documents.model.DocumentSamples.put;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tiffin.documents.model.DocumentEdit;
import dev.tiffin.documents.model.DocumentKey;
import dev.tiffin.documents.model.DocumentSamples;
import dev.tiffin.documents.model.DocumentState;
import dev.tiffin.documents.model.DocumentVersion;
import dev.tiffin.documents.model.Namespace;
import dev.tiffin.documents.model.PackedWriteHistory;
import dev.tiffin.documents.model.StoredDocument;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.input.Page;
import dev.tiffin.testing.Scratch;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What every store of documents must do. */
public abstract class DocumentStoreContract {
    private final Instant now = Instant.now();

    protected final String id = Scratch.unique("Zoë 🍛\0'");

    protected abstract DocumentStore store();

    /** Marks the item as a newer release would. */
    protected abstract void raiseFormat(String customerId, String namespace);

    protected final StoredDocument write(String customerId, String namespace, Namespace home, DocumentEdit edit) {
        StoredDocument slot = next(store().get(customerId, namespace).await(), home, edit);
        assertThat(store().put(slot).await()).isTrue();
        return slot;
    }

    private StoredDocument next(StoredDocument slot, Namespace home, DocumentEdit edit) {
        return slot.successor(
                DocumentSamples.plan(slot.state(), home, edit, UUID.randomUUID().toString(), now)
                        .next(),
                ThreadLocalRandom.current().nextLong(),
                now);
    }

    @Test
    void anItemComesBackAsItWasPut() {
        assertThat(store().get(id, "a").await()).isEqualTo(StoredDocument.empty(id, "a"));
        for (DocumentEdit edit : List.of(put("{\"n\":1.50}"), DocumentEdit.DELETE, put("null"), DocumentEdit.ERASE)) {
            StoredDocument slot = write(id, "a", DocumentSamples.namespace(3, Duration.ofDays(1)), edit);
            assertThat(store().get(id, "a").await()).usingRecursiveComparison().isEqualTo(slot);
        }
    }

    /** Together the documents pass what dynalite returns at once. */
    @Test
    void manyItemsComeBackAsTheyWerePutAndOneThatIsLeftOutIsNotCalledAbsent() {
        Map<DocumentKey, StoredDocument> stored =
                new HashMap<>(Map.of(new DocumentKey(id, "none"), StoredDocument.empty(id, "none")));
        for (int i = 0; i < 12; i++) {
            stored.put(new DocumentKey(id, "n" + i), write(id, "n" + i, HOME, put('"' + "x".repeat(200_000) + '"')));
        }

        Map<DocumentKey, StoredDocument> read = store().getMany(stored.keySet()).await();

        assertThat(read).hasSizeGreaterThan(1);
        // Left to itself, the comparison would visit each byte by reflection.
        read.forEach((documentKey, slot) -> assertThat(slot)
                .usingRecursiveComparison()
                .withEqualsForType(Arrays::equals, byte[].class)
                .isEqualTo(stored.get(documentKey)));
    }

    @Test
    void aReadGivesOneCustomersDocumentsInOrderWithoutTombstones() {
        DocumentState b = write(id, "b", DocumentSamples.namespace(2, Duration.ofDays(1)), put("2"))
                .state();
        write(id, "a", HOME, put("1"));
        write(id, "c", HOME, DocumentEdit.DELETE);
        write(id + "x", "a", HOME, put("3"));

        assertThat(store().read(id).await())
                .usingRecursiveComparison()
                .isEqualTo(List.of(
                        new DocumentVersion("a", 1, 1, now, null, "1".getBytes(UTF_8)),
                        new DocumentVersion("b", 2, 1, now, b.expires(), "2".getBytes(UTF_8))));
        assertThat(store().read(id + "y").await()).isEmpty();
    }

    @Test
    void ofRivalWritesExactlyOneIsStored() {
        for (int round = 0; round < 2; round++) {
            StoredDocument read = store().get(id, "a").await();
            List<StoredDocument> rivals = IntStream.range(0, 10)
                    .mapToObj(i -> next(read, HOME, put("" + i)))
                    .toList();

            List<Boolean> stored =
                    Futures.all(rivals.stream().map(store()::put).toList()).await();

            assertThat(stored).containsOnlyOnce(true);
            StoredDocument winner = rivals.get(stored.indexOf(true));
            assertThat(store().get(id, "a").await().writeIds()).isEqualTo(winner.writeIds());
            assertThat(store().put(winner).await()).isFalse();
        }
    }

    @Test
    void aCustomerLargerThanOnePageIsReadWhole() {
        DocumentEdit large = put('"' + "x".repeat(250_000) + '"');
        List<String> names = List.of("a", "b", "c", "d", "e", "f", "g");
        names.forEach(name -> write(id, name, HOME, large));

        assertThat(store().read(id).await())
                .allMatch(document -> Arrays.equals(document.data(), large.json()))
                .extracting(DocumentVersion::namespace)
                .isEqualTo(names);
    }

    @Test
    void theLargestDocumentFitsBesideTheLongestHistory() {
        StoredDocument slot = StoredDocument.empty(id, "a");
        for (int i = 0; i < 1001; i++) {
            slot = next(slot, HOME, put("1"));
        }
        slot = next(slot, HOME, put('"' + "x".repeat((320 << 10) - 2) + '"'));
        assertThat(PackedWriteHistory.pack(slot).length).isLessThan(49_000);

        assertThat(store().put(StoredDocument.empty(id, "a").successor(slot.state(), 1, now))
                        .await())
                .isTrue();
    }

    @Test
    void aCustomersHeadersIncludeTombstones() {
        write(id, "a", HOME, put("1"));
        write(id, "b", HOME, put("1"));
        write(id, "b", HOME, DocumentEdit.DELETE);
        write(id, "c", HOME, DocumentEdit.ERASE);
        write(id + "2", "a", HOME, put("1"));

        assertThat(store().headers(id).await())
                .containsExactly(
                        new DocumentStore.ItemHeader("a", 1, 1, false),
                        new DocumentStore.ItemHeader("b", 1, 2, false),
                        new DocumentStore.ItemHeader("c", 1, 0, true));
    }

    @Test
    void aScanListsEveryItemOnceWithACustomersItemsTogether() {
        List<DocumentStore.ScannedItem> expected = new ArrayList<>();
        for (int customer = 0; customer < 5; customer++) {
            write(id + customer, "a", HOME, put("1"));
            write(id + customer, "b", HOME, DocumentEdit.ERASE);
            expected.add(new DocumentStore.ScannedItem(id + customer, "a", 1, false));
            expected.add(new DocumentStore.ScannedItem(id + customer, "b", 1, true));
        }

        List<DocumentStore.ScannedItem> listed = new ArrayList<>();
        String cursor = null;
        do {
            Page<DocumentStore.ScannedItem> page = store().scan(cursor, 3).await();
            assertThat(page.items()).hasSizeLessThanOrEqualTo(3);
            page.items().stream()
                    .filter(item -> item.customerId().startsWith(id))
                    .forEach(listed::add);
            cursor = page.next();
        } while (cursor != null);

        assertThat(listed).containsExactlyInAnyOrderElementsOf(expected);
        for (int i = 0; i < listed.size(); i += 2) {
            assertThat(listed.get(i).customerId()).isEqualTo(listed.get(i + 1).customerId());
        }
    }

    @Test
    void aScanOfANamespaceGivesItsDocumentsOnceInStepsOfBoundedSize() {
        String namespace = Scratch.unique("ns");
        String large = '"' + "x".repeat(300_000) + '"';
        for (int customer = 0; customer < 8; customer++) {
            write(id + customer, namespace, HOME, put(large));
            write(id + customer, "other", HOME, put("1"));
        }
        write(id + 7, namespace, HOME, DocumentEdit.ERASE);

        List<NamespaceScan.Found> found = new ArrayList<>();
        long bytesRead = 0;
        DocumentKey last = null;
        do {
            NamespaceScan step = store().scanNamespace(namespace, last, 500).await();
            assertThat(step.documents()).hasSizeLessThanOrEqualTo(4);
            found.addAll(step.documents());
            bytesRead += step.bytesRead();
            last = step.last();
        } while (last != null);

        assertThat(found)
                .extracting(NamespaceScan.Found::customerId)
                .containsExactlyInAnyOrder(id + 0, id + 1, id + 2, id + 3, id + 4, id + 5, id + 6);
        assertThat(found)
                .allSatisfy(
                        each -> assertThat(each.document().data()).asString().isEqualTo(large));
        assertThat(bytesRead).isGreaterThan(7 * 300_000);
    }

    @Test
    void removalSparesALaterIncarnationAndAnErasure() {
        write(id, "old", HOME, put("1"));
        write(id, "new", DocumentSamples.namespace(2, null), put("1"));
        write(id, "erased", HOME, DocumentEdit.ERASE);

        Stream.of("old", "new", "erased", "absent")
                .forEach(name -> store().remove(id, name, 1).await());

        assertThat(store().get(id, "old").await()).isEqualTo(StoredDocument.empty(id, "old"));
        assertThat(store().read(id).await())
                .extracting(DocumentVersion::namespace)
                .containsExactly("new");
        assertThat(store().get(id, "erased").await().state().erased()).isTrue();
    }

    @Test
    void anItemInANewerFormatIsRefusedAndKept() {
        write(id, "a", HOME, DocumentEdit.DELETE);
        raiseFormat(id, "a");
        store().remove(id, "a", Long.MAX_VALUE).await();

        assertThatThrownBy(() -> store().read(id).await()).hasMessageContaining("newer release");
        assertThatThrownBy(() -> store().get(id, "a").await()).hasMessageContaining("newer release");
    }
}
