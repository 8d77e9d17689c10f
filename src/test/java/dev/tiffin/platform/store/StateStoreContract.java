package dev.tiffin.platform.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.input.Page;
import dev.tiffin.platform.json.StoredFormat;
import dev.tiffin.testing.Scratch;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What every state store must do. */
public abstract class StateStoreContract {
    private final String partition = Scratch.unique("p");

    /** The store under test, on the system's clock. */
    protected abstract StateStore store();

    private StateItem item(String sort, long version, String value) {
        return new StateItem(partition, sort, version, value.getBytes(UTF_8), null);
    }

    private Optional<String> value(String sort) {
        return store().get(partition, sort).await().map(item -> new String(item.value(), UTF_8));
    }

    @Test
    void aPutNeedsTheVersionBefore() {
        assertThat(store().put(item("a", 2, "early")).await()).isFalse();
        assertThat(store().put(item("a", 1, "one")).await()).isTrue();
        assertThat(store().put(item("a", 1, "rival")).await()).isFalse();
        assertThat(store().put(item("a", 2, "two")).await()).isTrue();
        assertThat(value("a")).contains("two");
    }

    @Test
    void overwriteAndDeleteTakeNoCondition() {
        store().overwrite(item("a", 7, "")).await();
        assertThat(value("a")).contains("");
        store().delete(partition, "a").await();
        store().delete(partition, "a").await();
        assertThat(value("a")).isEmpty();
    }

    @Test
    void deleteAllTakesOnlyThePrefixInThePartition() {
        List.of("a", "a/", "a/1", "a/😀", "a0", "a_1", "b/1")
                .forEach(sort -> store().overwrite(item(sort, 1, "")).await());
        store().overwrite(new StateItem(partition + "x", "a/1", 1, new byte[1], null))
                .await();

        store().deleteAll(partition, "a/").await();
        assertThat(store().list(partition, null, 10).await())
                .extracting(StateItem::sort)
                .containsExactly("a", "a0", "a_1", "b/1");

        store().deleteAll(partition, "").await();
        assertThat(store().list(partition, null, 10).await()).isEmpty();
        assertThat(store().list(partition + "x", null, 10).await()).hasSize(1);
    }

    /** More items than one call deletes, and more bytes than one call reads. */
    @Test
    void deleteAllEmptiesALargePartition() {
        Futures.mapBounded(
                        IntStream.range(0, 1010).boxed().toList(),
                        16,
                        n -> store().overwrite(
                                        new StateItem(partition, "k" + n, 1, new byte[n < 8 ? 390_000 : 1], null)))
                .await();

        store().deleteAll(partition, "k").await();

        assertThat(store().list(partition, null, 1).await()).isEmpty();
    }

    @Test
    void anExpiredItemIsAbsent() {
        store().overwrite(new StateItem(
                        partition, "a", 3, new byte[1], Instant.now().minusMillis(1)))
                .await();
        store().overwrite(new StateItem(
                        partition, "b", 1, new byte[1], Instant.now().plusSeconds(600)))
                .await();
        assertThat(value("a")).isEmpty();
        assertThat(store().list(partition, null, 1).await())
                .extracting(StateItem::sort)
                .containsExactly("b");
        assertThat(store().put(item("a", 4, "late")).await()).isFalse();
        assertThat(store().put(item("a", 1, "fresh")).await()).isTrue();
    }

    @Test
    void listsOnePartitionInByteOrder() {
        List<String> sorted = List.of("10", "9", "A", "a", "a b", "é", "😀");
        sorted.forEach(sort -> store().overwrite(item(sort, 1, sort)).await());
        store().overwrite(new StateItem(partition + "x", "0", 1, new byte[1], null))
                .await();
        assertThat(store().list(partition, null, 100).await())
                .extracting(StateItem::sort)
                .isEqualTo(sorted);
        assertThat(store().list(partition, "A", 2).await())
                .extracting(StateItem::sort)
                .containsExactly("a", "a b");
    }

    @Test
    void aListIsWholeEvenWhenItsItemsAreLarge() {
        for (int i = 0; i < 6; i++) {
            store().overwrite(new StateItem(partition, "k" + i, 1, new byte[390_000], null))
                    .await();
        }
        assertThat(store().list(partition, null, 10).await()).hasSize(6);
    }

    @Test
    void concurrentUpdatesLoseNothing() {
        Future.all(IntStream.range(0, 20)
                        .mapToObj(i -> counts().update("n", null, new Count(0), count -> new Count(count.n() + 1)))
                        .toList())
                .await();
        assertThat(value("n")).contains("{\"format\":1,\"n\":20}");
    }

    @Test
    void anUpdateThatChangesNothingWritesNothing() {
        store().put(item("n", 1, "{\"n\":1,\"unknown\":true}")).await();
        assertThat(counts().update("n", null, stored -> stored).await()).contains(new Count(1));
        assertThat(counts().update("n", null, stored -> Optional.empty()).await())
                .contains(new Count(1));
        assertThat(value("n")).contains("{\"n\":1,\"unknown\":true}");
    }

    @Test
    void aScanVisitsEachItemOnce() {
        List.of("a", "b", "c", "d")
                .forEach(sort -> store().overwrite(item(sort, 1, "")).await());
        List<StateItem> visited = new CopyOnWriteArrayList<>();
        store().scan(partition, 2, items -> Future.succeededFuture(visited.addAll(items)))
                .await();
        assertThat(visited).extracting(StateItem::sort).containsExactly("a", "b", "c", "d");
    }

    @Test
    void aPageHasACursorOnlyIfMoreFollows() {
        IntStream.range(0, 4)
                .forEach(n -> counts().overwrite("k" + n, new Count(n), null).await());
        Page<Count> first = counts().page(Page.Query.of(null, 2)).await();
        assertThat(first.items()).containsExactly(new Count(0), new Count(1));
        assertThat(counts().page(Page.Query.of(first.next(), 2)).await())
                .isEqualTo(new Page<>(List.of(new Count(2), new Count(3)), null));
    }

    record Count(int n) {}

    private StateTable<Count> counts() {
        return new StateTable<>(store(), partition, new StoredFormat("a count", 1).json(Count.class));
    }
}
