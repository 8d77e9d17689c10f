package dev.tiffin.app;

import dev.tiffin.access.AuthSettings;
import dev.tiffin.api.HandlerModule;
import dev.tiffin.backend.Clusters;
import dev.tiffin.backend.Sqlite;
import dev.tiffin.backend.Store;
import dev.tiffin.config.Config;
import dev.tiffin.config.Key;
import dev.tiffin.config.StartupException;
import dev.tiffin.embedded.DataFolder;
import dev.tiffin.embedded.EmbeddedBroker;
import dev.tiffin.web.HttpSettings;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "dev",
        description = "Run one node with its own Kafka broker and SQLite store, both on disk.",
        footer = {"", "Example:", "  tiffin dev --data /tmp/second --port 8081 --kafka-port 9093"})
final class DevCommand implements Callable<Integer> {

    @Option(names = "--data", paramLabel = "DIR", description = "Where to keep everything. Default: ./data.")
    private Path data = Path.of("data");

    @Option(
            names = "--kafka-port",
            paramLabel = "PORT",
            description = "The broker's port, or 0 for a free one. Default: 9092.")
    private int kafkaPort = 9092;

    @Mixin
    private NodeOptions options;

    @Override
    public Integer call() throws InterruptedException {
        if (kafkaPort < 0 || kafkaPort > 65_535) {
            throw new StartupException("--kafka-port must be from 0 to 65535, not " + kafkaPort);
        }
        Config given = options.config();
        // The node checks these again, but only after the seconds that the broker takes to start.
        AuthSettings unused = AuthSettings.from(given, HttpSettings.from(given).exposed());
        List<HandlerModule> modules = options.modules();
        Foreground process = new Foreground();
        process.run(() -> {
            DataFolder folder = process.own(DataFolder.lock(data));
            Config config = inFolder(given, data);
            Key<String> bootstrap = Clusters.BOOTSTRAP.at(Clusters.MAIN);
            if (!config.isSet(bootstrap)) {
                EmbeddedBroker broker = process.own(new EmbeddedBroker(folder.resolve("kafka"), kafkaPort, Map.of()));
                broker.start();
                config = config.withDefault(bootstrap, broker.bootstrap());
            }
            Node node = process.start(config, EnumSet.of(Role.API, Role.WORKER), modules);
            System.out.print(greeting(node.url(), config.get(bootstrap)));
        });
        return 0;
    }

    /** Keeps in the data folder what the settings give no other place. */
    static Config inFolder(Config given, Path data) {
        Config config = given.withDefault(Store.TYPE, "sqlite")
                .withDefault(Sqlite.PATH, data.resolve("tiffin.db").toString());
        return config.isSet(Buckets.BUCKET)
                ? config
                : config.withDefault(Buckets.TYPE, "directory")
                        .withDefault(Buckets.DIRECTORY, data.resolve("fallback").toString());
    }

    private String greeting(String url, String kafka) {
        String export = url.equals("http://127.0.0.1:8080") ? "" : "  export TIFFIN_URL=" + url + "\n";
        return """
                Tiffin is ready at %s
                  data    %s
                  Kafka   %s
                  API     %s/openapi.json

                Try, in another terminal:
                %s  ./tiffin namespace put prefs --owner growth --schema examples/prefs.schema.json
                  ./tiffin import examples/customers.ndjson --namespace prefs
                  ./tiffin get 42
                  ./tiffin queue put kitchen --owner kitchen
                  ./tiffin submit kitchen cook '{"customer": "42", "dish": "masala dosa"}'
                  npm ci --prefix examples/worker
                  node examples/worker/worker.js
                """.formatted(url, data, kafka, url, export);
    }
}
