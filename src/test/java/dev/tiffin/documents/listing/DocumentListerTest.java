package dev.tiffin.documents.listing;

import static dev.tiffin.documents.model.DocumentSamples.HOME;
import static dev.tiffin.documents.model.DocumentSamples.NOW;
import static dev.tiffin.documents.model.DocumentSamples.after;
import static dev.tiffin.documents.model.DocumentSamples.namespace;
import static dev.tiffin.documents.model.DocumentSamples.put;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.documents.model.DocumentEdit;
import dev.tiffin.documents.model.Namespace;
import dev.tiffin.documents.model.StoredDocument;
import dev.tiffin.documents.sqlite.SqliteDocumentStore;
import dev.tiffin.documents.store.DocumentStore;
import dev.tiffin.documents.store.NamespaceLookup;
import dev.tiffin.documents.store.NamespaceScan;
import dev.tiffin.platform.input.Page;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.platform.store.sqlite.SqliteDatabase;
import dev.tiffin.platform.store.sqlite.SqliteStateStore;
import dev.tiffin.testing.Scratch;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DocumentListerTest {
    private final Vertx vertx = Vertx.vertx();
    private final Clock aMinuteLater = Clock.fixed(NOW.plusSeconds(60), ZoneOffset.UTC);
    private final SqliteDatabase sqlite =
            SqliteDatabase.open(vertx, Scratch.folder("listing").resolve("store.db"));
    private final DocumentStore store = SqliteDocumentStore.open(sqlite).await();
    private final StateStore state = SqliteStateStore.open(sqlite, aMinuteLater).await();

    private record OneNamespace(Namespace namespace) implements NamespaceLookup {
        @Override
        public Map<String, Namespace> live() {
            return Map.of(namespace.name(), namespace);
        }

        @Override
        public Future<Namespace> require(String name) {
            return Future.succeededFuture(namespace);
        }

        @Override
        public Future<List<Optional<TiffinException>>> validate(Namespace ignored, List<JsonNode> documents) {
            throw new UnsupportedOperationException();
        }
    }

    @AfterEach
    void close() {
        sqlite.close();
        vertx.close().await();
    }

    @Test
    void onlyWhatAReadWouldShowIsListed() {
        Namespace second = namespace(2, null);
        write("a-earlier-incarnation", "ns", HOME, put("1"));
        write("b-expired", "ns", namespace(2, Duration.ofSeconds(60)), put("1"));
        write("c-lives", "ns", namespace(2, Duration.ofSeconds(61)), put("1"));
        write("d-deleted", "ns", second, put("1"), DocumentEdit.DELETE);
        write("e-erased", "ns", second, put("1"), DocumentEdit.ERASE);
        write("f-elsewhere", "other", second, put("1"));
        write("g-null", "ns", second, put("null"));

        assertThat(pages(second, 100)).containsExactly(List.of("c-lives", "g-null"));
    }

    @Test
    void pagesOfAnySizeGiveEachDocumentOnce() {
        for (String customer : List.of("1", "2", "3", "4", "5", "6", "7")) {
            write(customer, customer.matches("[2-4]") ? "other" : "ns", HOME, put("1"));
        }

        for (int limit = 1; limit <= 5; limit++) {
            int most = limit;
            assertThat(pages(HOME, limit))
                    .allMatch(page -> page.size() <= most)
                    .flatMap(page -> page)
                    .containsExactly("1", "5", "6", "7");
        }
    }

    @Test
    void aPageEndsAtAMebibyte() {
        for (String customer : List.of("1", "2", "3", "4", "5")) {
            write(customer, "ns", HOME, put('"' + "x".repeat(300_000) + '"'));
        }

        assertThat(pages(HOME, 1000)).containsExactly(List.of("1", "2", "3", "4"), List.of("5"));
    }

    @Test
    void aCursorNamesNoCustomerAndFitsOnlyItsOwnList() {
        write("a", "ns", HOME, put("1"));
        write("secret", "other", HOME, put("1"));
        String cursor = lister(HOME).page("ns", null, 1).await().next();

        assertThat(new String(Base64.getUrlDecoder().decode(cursor), ISO_8859_1))
                .doesNotContain("secret", "other");
        assertThat(lister(HOME).page("ns", cursor, 1).await()).isEqualTo(new Page<>(List.of(), null));
        assertThatThrownBy(
                        () -> lister(namespace(2, null)).page("ns", cursor, 1).await())
                .hasMessageContaining("has been deleted since");
        for (String bad : List.of("", "!", "AAAA", cursor.substring(4))) {
            assertThatThrownBy(() -> lister(HOME).page("ns", bad, 1).await())
                    .hasMessageContaining("the cursor is not one that a list of 'ns' gave");
        }
    }

    private void write(String customer, String name, Namespace settings, DocumentEdit... edits) {
        for (DocumentEdit edit : edits) {
            StoredDocument item = store.get(customer, name).await();
            assertThat(store.put(item.successor(after(item.state(), settings, edit, NOW), 1, NOW))
                            .await())
                    .isTrue();
        }
    }

    private DocumentLister lister(Namespace namespace) {
        ListingPace pace = new ListingPace(vertx, 1 << 30, Duration.ofSeconds(5));
        return new DocumentLister(store, state, new OneNamespace(namespace), pace, aMinuteLater);
    }

    /** Each page comes from another lister, as if from another node. */
    private List<List<String>> pages(Namespace namespace, int limit) {
        List<List<String>> pages = new ArrayList<>();
        String cursor = null;
        do {
            Page<NamespaceScan.Found> page =
                    lister(namespace).page("ns", cursor, limit).await();
            pages.add(page.map(NamespaceScan.Found::customerId).items());
            cursor = page.next();
        } while (cursor != null);
        return pages;
    }
}
