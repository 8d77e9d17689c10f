package dev.tiffin.metadata;

import static dev.tiffin.metadata.core.Samples.HOME;
import static dev.tiffin.metadata.core.Samples.put;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tiffin.bus.Futures;
import dev.tiffin.metadata.core.Edit;
import dev.tiffin.metadata.core.Entry;
import dev.tiffin.metadata.core.History;
import dev.tiffin.metadata.core.Namespace;
import dev.tiffin.metadata.core.Place;
import dev.tiffin.metadata.core.Revision;
import dev.tiffin.metadata.core.Samples;
import dev.tiffin.metadata.core.Slot;
import dev.tiffin.testing.Scratch;
import dev.tiffin.wire.Page;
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

    protected final Slot write(String customerId, String namespace, Namespace home, Edit edit) {
        Slot slot = next(store().get(customerId, namespace).await(), home, edit);
        assertThat(store().put(slot).await()).isTrue();
        return slot;
    }

    private Slot next(Slot slot, Namespace home, Edit edit) {
        return slot.then(
                Samples.plan(slot.entry(), home, edit, UUID.randomUUID().toString(), now)
                        .next(),
                ThreadLocalRandom.current().nextLong(),
                now);
    }

    @Test
    void anItemComesBackAsItWasPut() {
        assertThat(store().get(id, "a").await()).isEqualTo(Slot.empty(id, "a"));
        for (Edit edit : List.of(put("{\"n\":1.50}"), Edit.DELETE, put("null"), Edit.ERASE)) {
            Slot slot = write(id, "a", Samples.namespace(3, Duration.ofDays(1)), edit);
            assertThat(store().get(id, "a").await()).usingRecursiveComparison().isEqualTo(slot);
        }
    }

    /** Together the documents pass what dynalite returns at once. */
    @Test
    void manyItemsComeBackAsTheyWerePutAndOneThatIsLeftOutIsNotCalledAbsent() {
        Map<Place, Slot> stored = new HashMap<>(Map.of(new Place(id, "none"), Slot.empty(id, "none")));
        for (int i = 0; i < 12; i++) {
            stored.put(new Place(id, "n" + i), write(id, "n" + i, HOME, put('"' + "x".repeat(200_000) + '"')));
        }

        Map<Place, Slot> read = store().getMany(stored.keySet()).await();

        assertThat(read).hasSizeGreaterThan(1);
        // Left to itself, the comparison would visit each byte by reflection.
        read.forEach((place, slot) -> assertThat(slot)
                .usingRecursiveComparison()
                .withEqualsForType(Arrays::equals, byte[].class)
                .isEqualTo(stored.get(place)));
    }

    @Test
    void aReadGivesOneCustomersDocumentsInOrderWithoutTombstones() {
        Entry b = write(id, "b", Samples.namespace(2, Duration.ofDays(1)), put("2"))
                .entry();
        write(id, "a", HOME, put("1"));
        write(id, "c", HOME, Edit.DELETE);
        write(id + "x", "a", HOME, put("3"));

        assertThat(store().read(id).await())
                .usingRecursiveComparison()
                .isEqualTo(List.of(
                        new Revision("a", 1, 1, now, null, "1".getBytes(UTF_8)),
                        new Revision("b", 2, 1, now, b.expires(), "2".getBytes(UTF_8))));
        assertThat(store().read(id + "y").await()).isEmpty();
    }

    @Test
    void ofRivalWritesExactlyOneIsStored() {
        for (int round = 0; round < 2; round++) {
            Slot read = store().get(id, "a").await();
            List<Slot> rivals = IntStream.range(0, 10)
                    .mapToObj(i -> next(read, HOME, put("" + i)))
                    .toList();

            List<Boolean> stored =
                    Futures.all(rivals.stream().map(store()::put).toList()).await();

            assertThat(stored).containsOnlyOnce(true);
            Slot winner = rivals.get(stored.indexOf(true));
            assertThat(store().get(id, "a").await().trail()).isEqualTo(winner.trail());
            assertThat(store().put(winner).await()).isFalse();
        }
    }

    @Test
    void aCustomerLargerThanOnePageIsReadWhole() {
        Edit large = put('"' + "x".repeat(250_000) + '"');
        List<String> names = List.of("a", "b", "c", "d", "e", "f", "g");
        names.forEach(name -> write(id, name, HOME, large));

        assertThat(store().read(id).await())
                .allMatch(document -> Arrays.equals(document.data(), large.json()))
                .extracting(Revision::namespace)
                .isEqualTo(names);
    }

    @Test
    void theLargestDocumentFitsBesideTheLongestHistory() {
        Slot slot = Slot.empty(id, "a");
        for (int i = 0; i < 1001; i++) {
            slot = next(slot, HOME, put("1"));
        }
        slot = next(slot, HOME, put('"' + "x".repeat((320 << 10) - 2) + '"'));
        assertThat(History.pack(slot).length).isLessThan(49_000);

        assertThat(store().put(Slot.empty(id, "a").then(slot.entry(), 1, now)).await())
                .isTrue();
    }

    @Test
    void aScanListsEveryItemOnceWithACustomersItemsTogether() {
        List<DocumentStore.Listed> expected = new ArrayList<>();
        for (int customer = 0; customer < 5; customer++) {
            write(id + customer, "a", HOME, put("1"));
            write(id + customer, "b", HOME, Edit.ERASE);
            expected.add(new DocumentStore.Listed(id + customer, "a", 1, false));
            expected.add(new DocumentStore.Listed(id + customer, "b", 1, true));
        }

        List<DocumentStore.Listed> listed = new ArrayList<>();
        String cursor = null;
        do {
            Page<DocumentStore.Listed> page = store().scan(cursor, 3).await();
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
    void removalSparesALaterIncarnationAndAnErasure() {
        write(id, "old", HOME, put("1"));
        write(id, "new", Samples.namespace(2, null), put("1"));
        write(id, "erased", HOME, Edit.ERASE);

        Stream.of("old", "new", "erased", "absent")
                .forEach(name -> store().remove(id, name, 1).await());

        assertThat(store().get(id, "old").await()).isEqualTo(Slot.empty(id, "old"));
        assertThat(store().read(id).await()).extracting(Revision::namespace).containsExactly("new");
        assertThat(store().get(id, "erased").await().entry().erased()).isTrue();
    }

    @Test
    void anItemInANewerFormatIsRefusedAndKept() {
        write(id, "a", HOME, Edit.DELETE);
        raiseFormat(id, "a");
        store().remove(id, "a", Long.MAX_VALUE).await();

        assertThatThrownBy(() -> store().read(id).await()).hasMessageContaining("newer release");
        assertThatThrownBy(() -> store().get(id, "a").await()).hasMessageContaining("newer release");
    }
}
