package dev.tiffin.documents.model;

import static dev.tiffin.documents.model.DocumentSamples.HOME;
import static dev.tiffin.documents.model.DocumentSamples.LIMITS;
import static dev.tiffin.documents.model.DocumentSamples.NOW;
import static dev.tiffin.documents.model.DocumentSamples.after;
import static dev.tiffin.documents.model.DocumentSamples.namespace;
import static dev.tiffin.documents.model.DocumentSamples.plan;
import static dev.tiffin.documents.model.DocumentSamples.put;
import static dev.tiffin.documents.model.DocumentSamples.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tiffin.platform.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DocumentWriteRequestTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                                       | {"/a/b":1,"/c":19.90}  | {"a":{"b":1},"c":19.90}
            {"n":0.1,"x":1e3}          | {"/n":0.2}             | {"n":0.3,"x":1e3}
            {"n":9223372036854775807}  | {"/n":1}               | {"n":9223372036854775808}
            {"n":1e3}                  | {"/n":-1e2}            | {"n":900}
            {"n":0}                    | {"/n":1e-8}            | {"n":0.00000001}
            {"a":[1,{"b":2}]}          | {"/a/0":1,"/a/1/b":1}  | {"a":[2,{"b":3}]}
            {}                         | {"/a~1b/~0":1,"/0":1}  | {"a/b":{"~":1},"0":1}
            5                          | {"":1}                 | 6
            """)
    void incrementsAreExact(String before, String amounts, String expected) {
        DocumentState entry = before == null ? DocumentState.NONE : after(DocumentState.NONE, HOME, put(before), NOW);
        assertThat(text(after(entry, HOME, increment(amounts), NOW))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"n":"1"}   | {"/n":1}        | holds a JSON string
            {"n":null}  | {"/n":1}        | holds a JSON null
            {"n":1}     | {"/n/m":1}      | crosses a JSON number
            {"a":[1]}   | {"/a/1":1}      | no element '1'
            {"a":[1]}   | {"/a/-":1}      | no element '-'
            {}          | {"/a~2":1}      | not a JSON Pointer
            """)
    void anIncrementNeverOverwritesWhatIsNotANumber(String before, String amounts, String cause) {
        DocumentState entry = after(DocumentState.NONE, HOME, put(before), NOW);
        assertThatThrownBy(() -> after(entry, HOME, increment(amounts), NOW)).hasMessageContaining(cause);
    }

    @Test
    void aRepeatIsKnownWhateverTheOrderOfItsFields() {
        DocumentState first = plan(DocumentState.NONE, HOME, put("{\"a\":1,\"b\":[{\"x\":1,\"y\":2}]}"), "key", NOW)
                .next();
        DocumentEdit reordered = put("{\"b\":[{\"y\":2,\"x\":1}],\"a\":1}");
        DocumentEdit other = put("{\"b\":[{\"y\":1,\"x\":2}],\"a\":1}");

        assertThat(plan(first, HOME, reordered, "key", NOW).next()).isNull();
        assertThatThrownBy(() -> plan(first, HOME, other, "key", NOW)).hasMessageContaining("a different write");
    }

    @Test
    void aWriterWhoseClockIsBehindStillComesLater() {
        DocumentState first = after(DocumentState.NONE, HOME, put("1"), NOW);
        assertThat(after(first, HOME, put("2"), NOW.minusSeconds(60)).latest()).isGreaterThan(first.latest());
    }

    @Test
    void aReplayStoresNothingAndStartsNoTask() {
        DocumentWriteRequest.Plan first = plan(DocumentState.NONE, HOME, put("1"), "key", NOW);
        DocumentState erased = after(first.next(), HOME, DocumentEdit.ERASE, NOW);

        DocumentWriteRequest.Plan replay = plan(erased, HOME, put("1"), "key", NOW);

        assertThat(replay.next()).isNull();
        assertThat(replay.result()).isEqualTo(first.result());
        assertThat(replay.change()).isEqualTo(first.change().withKind(DocumentChange.Kind.RENEWED));
    }

    @Test
    void anEqualWriteKeepsTheVersionButRenewsTheTtlAndOutranksOlderRows() {
        Namespace home = namespace(1, Duration.ofDays(1));
        DocumentWriteRequest.Plan first = plan(DocumentState.NONE, home, put("1"), null, NOW);
        Instant later = NOW.plus(Duration.ofHours(20));

        DocumentWriteRequest.Plan equal = plan(first.next(), home, put("1"), null, later);

        assertThat(equal.result()).isEqualTo(first.result());
        assertThat(equal.change().kind()).isEqualTo(DocumentChange.Kind.RENEWED);
        assertThat(equal.toValidate()).isNotNull();
        assertThat(equal.next().latest().at()).isEqualTo(later);
        assertThat(equal.next().documentAt(later.plus(Duration.ofHours(23)))).isNotNull();
        assertThat(plan(first.next(), home, put("1"), null, NOW.plus(Duration.ofDays(2)))
                        .result()
                        .version())
                .isEqualTo(2);
    }

    @Test
    void aKeyHoldsForADayInTheItemOrTheArchive() {
        DocumentWriteRequest.Plan first = plan(DocumentState.NONE, HOME, put("1"), "key", NOW);
        DocumentState entry = first.next();
        long key = ShortDigests.of("key");
        Instant tomorrow = NOW.plus(Duration.ofHours(24));
        assertThat(plan(entry, HOME, put("1"), "key", tomorrow.minusSeconds(1)).next())
                .isNull();
        assertThat(plan(entry, HOME, put("1"), "key", tomorrow).next()).isNotNull();
        assertThat(entry.receipts().mayHaveArchived(7, NOW)).isFalse();

        for (int i = 1; i < IdempotencyReceipts.MAX; i++) {
            entry = plan(entry, HOME, put("2"), "other-" + i, NOW).next();
        }
        DocumentState full = entry;
        assertThat(plan(full, HOME, put("1"), "key", NOW).next()).isNull();
        assertThatThrownBy(() -> plan(full, HOME, put("2"), "one more", NOW)).hasMessageContaining("state table");

        List<IdempotencyReceipts.Receipt> archived = full.receipts().surplus(IdempotencyReceipts.KEPT, NOW);
        DocumentState small = full.withoutReceipts(Set.copyOf(archived));
        assertThat(small.receipts().all()).hasSize(IdempotencyReceipts.KEPT);
        assertThat(small.receipts().mayHaveArchived(key, NOW)).isTrue();
        assertThat(small.receipts().mayHaveArchived(key, tomorrow)).isFalse();
        DocumentWriteRequest.Plan replay = new DocumentWriteRequest(
                        "c", "ns", put("1"), WritePrecondition.NONE, "key", "test")
                .plan(small, archived.get(0), HOME, LIMITS, NOW);
        assertThat(replay.next()).isNull();
        assertThat(replay.result()).isEqualTo(first.result());
    }

    @Test
    void aNamespaceThatIsCreatedAgainStartsEmptyAndANodeThatIsBehindCannotWrite() {
        DocumentState old =
                plan(DocumentState.NONE, HOME, put("{\"n\":5}"), "key", NOW).next();

        DocumentWriteRequest.Plan anew = plan(old, namespace(2, null), increment("{\"/n\":1}"), "key", NOW);

        assertThat(text(anew.next())).isEqualTo("{\"n\":1}");
        assertThat(anew.result().version()).isEqualTo(1);
        assertThat(anew.result().etag()).isNotEqualTo(DocumentVersion.etag(1, 1, NOW));
        assertThatThrownBy(() -> after(anew.next(), HOME, put("1"), NOW)).hasMessageContaining("created again");
    }

    @Test
    void aTrailTellsWhatBecameOfAWriteUntilItIsTooLongAgo() {
        RecentWriteIds base = RecentWriteIds.NONE.append(1, NOW);
        RecentWriteIds mine = base.append(2, NOW);
        assertThat(mine.append(3, NOW).outcomeOf(mine)).isEqualTo(RecentWriteIds.PutOutcome.APPLIED);
        assertThat(base.append(4, NOW).append(5, NOW).outcomeOf(mine)).isEqualTo(RecentWriteIds.PutOutcome.LOST);
        assertThat(RecentWriteIds.NONE.outcomeOf(mine)).isEqualTo(RecentWriteIds.PutOutcome.UNKNOWN);

        RecentWriteIds later = mine;
        for (int i = 0; i < RecentWriteIds.MAX; i++) {
            later = later.append(10 + i, NOW);
        }
        assertThat(later.outcomeOf(mine)).isEqualTo(RecentWriteIds.PutOutcome.UNKNOWN);
    }

    private static DocumentEdit increment(String amounts) {
        return DocumentEdit.of(DocumentEdit.Op.INCREMENT, Json.parse(amounts), LIMITS);
    }
}
