package dev.tiffin.platform.coordination;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.store.StateItem;
import dev.tiffin.platform.store.StateStore;
import dev.tiffin.platform.store.sqlite.SqliteDatabase;
import dev.tiffin.platform.store.sqlite.SqliteStateStore;
import dev.tiffin.platform.telemetry.NodeHealth;
import dev.tiffin.testing.Scratch;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** When a node may store what an older one would overlook, with time moved by hand. */
class FleetTest {
    private volatile Instant now = Instant.parse("2026-03-01T12:00:00Z");
    private final Clock clock = ((InstantSource) () -> now).withZone(ZoneOffset.UTC);
    private final Vertx vertx = Vertx.vertx();
    private final SqliteDatabase sqlite =
            SqliteDatabase.open(vertx, Scratch.folder("fleet").resolve("state.db"));
    private final StateStore store = SqliteStateStore.open(sqlite, clock).await();

    @AfterEach
    void close() {
        sqlite.close();
        vertx.close().await();
    }

    @Test
    void aFleetThatNeverHadAnOlderNodeIsUpgradedAtItsFirstList() {
        try (Fleet fleet = join()) {
            assertThat(isUpgradedAfter(Duration.ZERO, fleet)).isTrue();
        }
    }

    @Test
    void aNodeThatHasNotReadTheListAssumesAnOlderNode() {
        sqlite.close();
        try (Fleet fleet = join()) {
            assertThat(fleet.isListKnown()).isFalse();
            assertThat(fleet.allUpgraded()).isFalse();
        }
    }

    @Test
    void aNodeThatHasNotReadTheListRefusesNewFieldsForNow() {
        sqlite.close();
        try (Fleet fleet = join()) {
            assertThatThrownBy(() -> new UpgradeGuard(fleet).require("batches"))
                    .isInstanceOfSatisfying(
                            TiffinException.class,
                            refusal -> assertThat(refusal.status()).isEqualTo(503))
                    .hasMessageContaining("list of nodes");
        }
    }

    @Test
    void aFrozenOlderNodeCountsForTenMinutesAfterItDroppedOffTheList() {
        try (Fleet fleet = join()) {
            announceOlderNode();
            assertThat(isUpgradedAfter(Duration.ZERO, fleet)).isFalse();
            assertThat(isUpgradedAfter(Duration.ofSeconds(11), fleet)).isFalse();
            assertThat(fleet.list().await()).extracting(Fleet.NodeInfo::id).containsExactly(fleet.id());
            assertThat(isUpgradedAfter(Duration.ofMinutes(9), fleet)).isFalse();

            announceOlderNode();
            assertThat(isUpgradedAfter(Duration.ZERO, fleet)).isFalse();
            assertThat(isUpgradedAfter(Duration.ofSeconds(11), fleet)).isFalse();
            assertThat(isUpgradedAfter(Duration.ofMinutes(9), fleet)).isFalse();
            assertThat(isUpgradedAfter(Duration.ofSeconds(61), fleet)).isTrue();
        }
    }

    /** Every announcement expires during the outage, so the first list after it shows nothing of the other nodes. */
    @Test
    void aLongOutageOfTheStoreDoesNotCountAsTimeWithoutTheOlderNode() {
        announceOlderNode();
        try (Fleet fleet = join()) {
            assertThat(isUpgradedAfter(Duration.ZERO, fleet)).isFalse();
            assertThat(isUpgradedAfter(Duration.ofHours(1), fleet)).isFalse();
        }
    }

    private Fleet join() {
        return new Fleet(vertx, store, clock, new NodeHealth(), List.of("api"), "test");
    }

    private void announceOlderNode() {
        byte[] announcement = """
                {"id":"old","roles":["worker"],"version":"0.1.0","status":"ready","started_at":"2026-01-31T09:30:00Z"}""".getBytes(UTF_8);
        store.overwrite(new StateItem("nodes", "old", 1, announcement, now.plusSeconds(10)))
                .await();
    }

    private boolean isUpgradedAfter(Duration time, Fleet fleet) {
        now = now.plus(time);
        fleet.list().await();
        return fleet.allUpgraded();
    }
}
