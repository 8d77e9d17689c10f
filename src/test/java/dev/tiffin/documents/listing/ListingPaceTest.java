package dev.tiffin.documents.listing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tiffin.api.TiffinException;
import dev.tiffin.documents.store.NamespaceScan;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ListingPaceTest {
    private static final NamespaceScan FIFTY_BYTES = new NamespaceScan(List.of(), null, 50);

    private final Vertx vertx = Vertx.vertx();

    @AfterEach
    void close() {
        vertx.close().await();
    }

    @Test
    void listingsShareOneRate() {
        ListingPace pace = new ListingPace(vertx, 1000, Duration.ofMinutes(1));
        long start = System.nanoTime();

        Future.all(step(pace), step(pace), step(pace), step(pace)).await();

        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(200));
    }

    @Test
    void aWaitForTheTurnEndsWithA429AndAFailedStepGivesItsTurnBack() {
        ListingPace pace = new ListingPace(vertx, 1_000_000, Duration.ofMillis(10));
        Promise<NamespaceScan> slow = Promise.promise();
        pace.run(slow::future);

        assertThatThrownBy(() -> step(pace).await())
                .hasMessageContaining("metadata.list.rate")
                .isInstanceOfSatisfying(
                        TiffinException.class, e -> assertThat(e.status()).isEqualTo(429));
        slow.fail("the store is down");
        assertThat(step(pace).await()).isEqualTo(FIFTY_BYTES);
    }

    private static Future<NamespaceScan> step(ListingPace pace) {
        return pace.run(() -> Future.succeededFuture(FIFTY_BYTES));
    }
}
