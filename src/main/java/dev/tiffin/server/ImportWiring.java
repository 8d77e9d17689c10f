package dev.tiffin.server;

import dev.tiffin.api.HandlerModule;
import dev.tiffin.documents.store.NamespaceLookup;
import dev.tiffin.documents.write.ImportRowWriter;
import dev.tiffin.imports.http.ImportRoutes;
import dev.tiffin.imports.http.UploadReader;
import dev.tiffin.imports.jobs.ImportChunkHandler;
import dev.tiffin.imports.jobs.ImportJobs;
import dev.tiffin.imports.jobs.ImportPace;
import dev.tiffin.imports.jobs.ImportSubmitter;
import dev.tiffin.imports.jobs.RowSchemaChecker;
import dev.tiffin.imports.model.ImportSettings;
import dev.tiffin.platform.config.Config;
import dev.tiffin.platform.config.ConfigKey;
import dev.tiffin.platform.config.RequestLimitKeys;
import dev.tiffin.platform.coordination.Fleet;
import dev.tiffin.platform.http.RouteTable;
import dev.tiffin.platform.input.RequestLimits;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Wires batch imports. */
final class ImportWiring {
    private static final ConfigKey<Integer> CONCURRENCY = ConfigKey.integer("imports.concurrency", 4, 1, 64);
    private static final ConfigKey<Duration> RETENTION = ConfigKey.duration("imports.retention", "30d", "1h", "3650d");
    static final List<ConfigKey<?>> KEYS = List.of(CONCURRENCY, RETENTION);

    private static final Duration TURN_TIMEOUT = Duration.ofMinutes(2);
    private static final int READER_THREADS = 2;

    private final Clock clock = Clock.systemUTC();
    private final int concurrency;
    private final RequestLimits limits;
    private final NamespaceLookup namespaces;
    private final MeterRegistry meters;
    private final ImportJobs jobs;
    private final ImportSubmitter submitter;
    private final RowSchemaChecker schemaChecker;
    private final ImportPace pace;

    ImportWiring(
            Config config,
            Storage storage,
            NamespaceLookup namespaces,
            TaskWiring tasks,
            Fleet fleet,
            MeterRegistry meters) {
        this.namespaces = namespaces;
        this.meters = meters;
        concurrency = config.get(CONCURRENCY);
        limits = RequestLimitKeys.from(config);
        jobs = new ImportJobs(storage.state(), clock, config.get(RETENTION));
        submitter = new ImportSubmitter(
                jobs,
                tasks.systemQueue(ImportSubmitter.CHUNK.queue(), 2 * concurrency, TURN_TIMEOUT),
                fleet::allUpgraded);
        schemaChecker = new RowSchemaChecker(namespaces);
        pace = new ImportPace(
                storage.catalog("the import settings", "imports", ImportSettings.class),
                storage.state(),
                clock,
                meters);
    }

    void mount(RouteTable routes, Vertx vertx, Lifecycle lifecycle) {
        WorkerExecutor readers = vertx.createSharedWorkerExecutor("tiffin-import-reader", READER_THREADS);
        lifecycle.closeOnStop(readers::close);
        UploadReader uploads = new UploadReader(readers, namespaces, limits, clock);
        new ImportRoutes(uploads, submitter, schemaChecker, jobs, pace).mount(routes);
    }

    /** The handler that writes the rows. It gives its chunk back once {@code draining} is true. */
    HandlerModule chunkHandler(ImportRowWriter writer, BooleanSupplier draining) {
        ImportChunkHandler handler = new ImportChunkHandler(jobs, pace, schemaChecker, writer, draining, meters);
        return handlers -> handlers.handleBlocking(ImportSubmitter.CHUNK, concurrency, handler);
    }
}
