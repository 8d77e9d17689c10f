package dev.tiffin.documents.model;

import static dev.tiffin.documents.model.DocumentSamples.HOME;
import static dev.tiffin.documents.model.DocumentSamples.NOW;
import static dev.tiffin.documents.model.DocumentSamples.after;
import static dev.tiffin.documents.model.DocumentSamples.edit;
import static dev.tiffin.documents.model.DocumentSamples.holding;
import static dev.tiffin.documents.model.DocumentSamples.namespace;
import static dev.tiffin.documents.model.DocumentSamples.plan;
import static dev.tiffin.documents.model.DocumentSamples.put;
import static dev.tiffin.documents.model.DocumentSamples.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tiffin.api.TiffinException;
import dev.tiffin.documents.model.DocumentEdit.Op;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonListEditTest {
    private static final DocumentEdit REMOVE = edit(Op.REMOVE, "{\"/tags\":[\"a\"]}");

    @Test
    void aRetryMayGiveItsValuesInAnotherOrder() {
        long digest = edit(Op.ADD, "{\"/a\":[\"x\",1]}").digest();

        assertThat(edit(Op.ADD, "{\"/a\":[1,\"x\"]}").digest()).isEqualTo(digest);
        assertThat(edit(Op.ADD, "{\"/a\":[\"1\",\"x\"]}").digest()).isNotEqualTo(digest);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ADD    |                         | {"/a/b":["x","x",1.50]}        | {"a":{"b":["x",1.50]}}        | 1
            ADD    | {"a":["y","y"]}         | {"/a":["x","y"],"/ab":[null]}  | {"a":["y","y","x"],"ab":[null]} | 2
            ADD    | {"a":[1e3,{"p":1,"q":0}]} | {"/a":[1000,{"q":-0,"p":1.0}]} | {"a":[1e3,{"p":1,"q":0}]}   | 1
            ADD    | [1,10]                  | {"":["1",true,[1],0.1,100]}    | [1,10,"1",true,[1],0.1,100]   | 2
            ADD    | [9007199254740992]      | {"":[9007199254740993]}        | [9007199254740992,9007199254740993] | 2
            ADD    | {"a":[{}]}              | {"/a/0/b~1c":[1]}              | {"a":[{"b/c":[1]}]}           | 2
            ADD    | {}                      | {"/a/b":[]}                    | {}                            | 1
            REMOVE | {"a":["x",2,"x",3.0]}   | {"/a":["x",3,"z"]}             | {"a":[2]}                     | 2
            REMOVE | {"a":["x"]}             | {"/a":["x"]}                   | {"a":[]}                      | 2
            REMOVE | {"a":["x"]}             | {"/a":["X"],"/b/c":[1]}        | {"a":["x"]}                   | 1
            REMOVE | {"a":[]}                | {"/a/0/b":[1]}                 | {"a":[]}                      | 1
            REMOVE |                         | {"/a":[1]}                     |                               | 0
            """)
    void aListGainsWhatItLacksAndLosesWhatItHas(Op op, String before, String values, String expected, long version) {
        DocumentState next = after(holding(before), HOME, edit(op, values), NOW);

        assertThat(text(next)).isEqualTo(expected);
        assertThat(next.version()).isEqualTo(version);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ADD    | {"/s":[1]}                          | 422 | cannot add to '/s': it holds a JSON string, not a list
            REMOVE | {"/none":[1]}                       | 422 | cannot remove from '/none': it holds a JSON null
            REMOVE | {"/s/t":[1]}                        | 422 | crosses a JSON string
            ADD    | {"/a/1":[1]}                        | 422 | no element '1'
            ADD    | {}                                  | 400 | JSON Pointers and lists
            ADD    | {"a":[1]}                           | 400 | not a JSON Pointer
            REMOVE | {"/a":"x"}                          | 400 | must be in a list, but are a JSON string
            REMOVE | {"/a/0":[1],"/a-":[1],"/a":[[1]]}   | 400 | leads into the list at '/a'
            """)
    void whatIsNoListIsNeverOverwritten(Op op, String values, int status, String cause) {
        DocumentState before = holding("{\"a\":[[1]],\"s\":\"x\",\"none\":null}");

        assertThatThrownBy(() -> after(before, HOME, edit(op, values), NOW))
                .hasMessageContaining(cause)
                .isInstanceOfSatisfying(
                        TiffinException.class, e -> assertThat(e.status()).isEqualTo(status));
    }

    @Test
    void aRemoveFromNoDocumentStoresAndAnnouncesNothing() {
        DocumentWriteRequest.Plan plan = plan(DocumentState.NONE, HOME, REMOVE, null, NOW);

        assertThat(plan.next()).isSameAs(DocumentState.NONE);
        assertThat(plan.change()).isNull();
        assertThat(plan.result()).isEqualTo(new DocumentWriteRequest.Result(1, 0, NOW));
    }

    @Test
    void itsReceiptIsKeptForADayAndKeepsNoOlderImportRowOut() {
        DocumentState receipt =
                plan(DocumentState.NONE, HOME, REMOVE, "key", NOW).next();
        WriteStamp yesterday = new WriteStamp(NOW.minus(Duration.ofDays(1)), "job", 1);

        DocumentState imported = ImportRowPlan.of(
                        receipt,
                        DocumentSamples.upsert(HOME),
                        "{\"tags\":[\"a\"]}".getBytes(UTF_8),
                        yesterday,
                        false,
                        NOW)
                .next();

        assertThat(receipt.removableAt()).contains(Instant.parse("2026-03-02T12:00:00.123Z"));
        assertThat(text(imported)).isEqualTo("{\"tags\":[\"a\"]}");
        assertThat(plan(imported, HOME, REMOVE, "key", NOW).next()).isNull();
    }

    @Test
    void itsReceiptNeitherEndsATombstoneNorRevivesAnExpiredDocument() {
        DocumentState erased = after(holding("{}"), HOME, DocumentEdit.ERASE, NOW);
        DocumentState stillErased =
                plan(erased, HOME, REMOVE, "key", NOW.plusSeconds(1)).next();
        assertThat(stillErased)
                .usingRecursiveComparison()
                .ignoringFields("receipts")
                .isEqualTo(erased);

        Namespace brief = namespace(1, Duration.ofSeconds(1));
        DocumentState expired = after(DocumentState.NONE, brief, put("{\"tags\":[\"a\",\"b\"]}"), NOW);
        DocumentState next =
                plan(expired, brief, REMOVE, "key", NOW.plusSeconds(60)).next();
        assertThat(text(next)).isNull();
        assertThat(next.version()).isEqualTo(1);
        assertThat(next.removableAt()).contains(Instant.parse("2026-03-02T12:01:00.123Z"));
    }

    @Test
    void anAddIsNotTheRetryOfARemove() {
        DocumentState removed = plan(holding("{}"), HOME, REMOVE, "key", NOW).next();

        assertThatThrownBy(() -> plan(removed, HOME, edit(Op.ADD, "{\"/tags\":[\"a\"]}"), "key", NOW))
                .hasMessageContaining("a different write");
    }
}
