package dev.tiffin.backend;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tiffin.config.Config;
import dev.tiffin.testing.Ports;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ClustersTest {
    private final Vertx vertx = Vertx.vertx();

    @AfterEach
    void stop() {
        vertx.close().await();
    }

    @Test
    void propertiesOfAnUnknownClusterStopTheStart() {
        Config config = new Config(Clusters.KEYS)
                .with(
                        Map.of(
                                "kafka.clusters.main.bootstrap",
                                "127.0.0.1:" + Ports.free(),
                                "kafka.clusters.mian.properties.security.protocol",
                                "SSL"),
                        "the test");

        assertThatThrownBy(() -> new Clusters(vertx, config, Duration.ofSeconds(1)).close())
                .hasMessage("setting kafka.clusters.mian.bootstrap is required");
    }
}
