package dev.tiffin.app;

import dev.tiffin.backend.aws.AwsFailures;
import dev.tiffin.backend.aws.AwsService;
import dev.tiffin.backend.bucket.Bucket;
import dev.tiffin.backend.bucket.DirectoryBucket;
import dev.tiffin.backend.bucket.S3Bucket;
import dev.tiffin.config.Config;
import dev.tiffin.config.Key;
import dev.tiffin.config.StartupException;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Opens the configured home of the fallback copy. */
final class Buckets {
    static final Key<String> TYPE = Key.oneOf("fallback.type", "none", "none", "directory", "s3");
    static final Key<String> DIRECTORY = Key.matching("fallback.directory.path", null, "[^\\x00]+", "a path");
    static final Key<String> BUCKET = Key.matching(
            "fallback.s3.bucket", null, "[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]", "a bucket's name, without s3://");
    private static final Key<String> PREFIX = Key.matching(
            "fallback.s3.prefix",
            "",
            "([\\w-][\\w.-]{0,99}(/|$)){0,8}",
            "a path like tiffin/prod, of letters, digits, '_', '.' and '-'");
    private static final AwsService.Keys ADDRESS = AwsService.Keys.under("fallback.s3");
    private static final Key<Integer> CONNECTIONS = Key.integer("fallback.s3.connections", 256, 4, 4096);
    private static final Key<Duration> TIMEOUT = Key.duration("fallback.s3.timeout", "2s", "50ms", "1m");
    static final List<Key<?>> KEYS =
            List.of(TYPE, DIRECTORY, BUCKET, PREFIX, ADDRESS.endpoint(), ADDRESS.region(), CONNECTIONS, TIMEOUT);

    private Buckets() {}

    /** Blocks. The bucket is closed with the lifecycle. */
    static Optional<Bucket> open(Vertx vertx, Config config, Lifecycle lifecycle) {
        if (!config.isSet(TYPE) && (config.isSet(BUCKET) || config.isSet(DIRECTORY))) {
            throw new StartupException(
                    "the fallback copy has a place but no type; set fallback.type to directory, s3 or none");
        }
        return switch (config.get(TYPE)) {
            case "directory" -> Optional.of(lifecycle.own(new DirectoryBucket(vertx, Path.of(config.get(DIRECTORY)))));
            case "s3" -> Optional.of(checked(lifecycle.own(s3(vertx, config))));
            default -> Optional.empty();
        };
    }

    /** {@code who} needs a copy, and starts the message if there is none. */
    static Bucket require(String who, Vertx vertx, Config config, Lifecycle lifecycle) {
        return open(vertx, config, lifecycle)
                .orElseThrow(() -> new StartupException(who + " needs a copy; set fallback.type to directory or s3"));
    }

    private static Bucket s3(Vertx vertx, Config config) {
        String prefix = config.get(PREFIX);
        S3Bucket.Options options = new S3Bucket.Options(
                config.get(BUCKET),
                prefix.isEmpty() || prefix.endsWith("/") ? prefix : prefix + "/",
                config.isSet(ADDRESS.endpoint()),
                config.get(CONNECTIONS),
                config.get(TIMEOUT));
        return new S3Bucket(new AwsService(vertx, config, "S3", ADDRESS), options);
    }

    /**
     * A wrong name, region or permission stops the start, and an outage doesn't. The key is one that doesn't exist, since
     * S3 refuses to say so to a caller who may not list the bucket.
     */
    private static Bucket checked(Bucket bucket) {
        Waits.result(
                "use " + bucket.title(),
                bucket.get(Bucket.Lane.READS, "absent")
                        .recover(failure -> AwsFailures.isRefusal(failure)
                                ? Future.failedFuture(failure)
                                : Future.succeededFuture(Optional.empty())));
        return bucket;
    }
}
