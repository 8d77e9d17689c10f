package dev.tiffin.imports.sources;

import dev.tiffin.api.TiffinException;
import dev.tiffin.imports.files.ByteRanges;
import dev.tiffin.platform.config.Config;
import dev.tiffin.platform.config.StartupException;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.store.aws.AwsFailures;
import dev.tiffin.platform.store.aws.AwsService;
import dev.tiffin.platform.store.aws.PooledAwsClient;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.async.AsyncResponseTransformer;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.services.s3.S3AsyncClient;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Finds the objects at an {@code s3://} path. Every method blocks, and is safe on any thread but an event loop. */
public final class S3Files implements AutoCloseable {
    /** Hadoop's programs write s3a for the same thing. */
    static final Pattern URL = Pattern.compile("(?s)s3[an]?://([^/]+)/?(.*)");

    private static final AwsService.AddressKeys ADDRESS = AwsService.AddressKeys.under("s3");
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    /** {@code retries} runs a read again while it fails with a 429 or a 503, so a long import outlasts a short outage. */
    public record Options(
            @Nullable String endpoint,
            @Nullable String region,
            int connections,
            Function<Supplier<byte[]>, byte[]> retries) {}

    private final Options options;
    private final Vertx vertx;
    private final AwsService service;
    private final PooledAwsClient<S3AsyncClient> s3;

    S3Files(Options options) {
        this.options = options;
        Config config = config(options);
        vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1).setUseDaemonThread(true));
        try {
            service = new AwsService(vertx, config, "S3", ADDRESS);
        } catch (StartupException e) {
            vertx.close();
            throw Problems.malformed("found no AWS credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
                    + (options.endpoint == null ? ", or AWS_PROFILE" : ""));
        }
        s3 = service.pool(
                S3AsyncClient.builder()
                        .forcePathStyle(options.endpoint != null)
                        .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED),
                options.connections,
                TIMEOUT);
    }

    private static Config config(Options options) {
        if (options.region == null || options.region.isEmpty()) {
            throw Problems.malformed("an s3:// path needs its bucket's region; give --s3-region or set AWS_REGION");
        }
        Map<String, String> given = new HashMap<>(Map.of(ADDRESS.region().name(), options.region));
        if (options.endpoint != null) {
            given.put(ADDRESS.endpoint().name(), options.endpoint);
        }
        return new Config(List.of(ADDRESS.region(), ADDRESS.endpoint())).with(given, "the command");
    }

    /**
     * The object of that name, or else the folder, or else the objects beside it whose names start so, as Redshift's do.
     * Those come last, and include no folders, so that {@code day1} never means {@code day10/}.
     */
    List<SourceFile> list(String url) {
        Matcher parts = URL.matcher(url);
        if (!parts.matches()) {
            throw Problems.malformed(url + " is not like s3://BUCKET/PREFIX");
        }
        String bucket = parts.group(1);
        String key = parts.group(2);
        if (key.isEmpty() || key.endsWith("/")) {
            return objects(url, bucket, key, null);
        }
        Optional<SourceFile> named = head(url, bucket, key);
        // Some programs mark a folder with an empty object of its name.
        if (named.isPresent() && named.get().bytes().size() > 0) {
            return List.of(named.get());
        }
        List<SourceFile> inFolder = objects(url, bucket, key + "/", null);
        return inFolder.isEmpty() ? named.map(List::of).orElseGet(() -> objects(url, bucket, key, "/")) : inFolder;
    }

    /** One object needs no right to list. */
    private Optional<SourceFile> head(String url, String bucket, String key) {
        try {
            HeadObjectResponse head = call(
                    url, client -> client.headObject(get -> get.bucket(bucket).key(key)));
            return Optional.of(file(bucket, key, "", head.contentLength(), head.eTag(), head.lastModified()));
        } catch (TiffinException e) {
            // A refused HEAD has no body to say why. The listing that follows has one.
            if (!AwsFailures.isRefusal(e)) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private List<SourceFile> objects(String url, String bucket, String prefix, @Nullable String delimiter) {
        List<SourceFile> files = new ArrayList<>();
        String token = null;
        do {
            String after = token;
            ListObjectsV2Response page = call(
                    url,
                    client -> client.listObjectsV2(list -> list.bucket(bucket)
                            .prefix(prefix)
                            .delimiter(delimiter)
                            .continuationToken(after)));
            for (S3Object object : page.contents()) {
                if (!object.key().endsWith("/")) {
                    String below = object.key().substring(prefix.lastIndexOf('/') + 1);
                    files.add(file(bucket, object.key(), below, object.size(), object.eTag(), object.lastModified()));
                }
            }
            if (files.size() > SourceFile.MAX_FILES) {
                throw SourceFile.tooMany(url);
            }
            token = page.nextContinuationToken();
        } while (token != null);
        return files;
    }

    private SourceFile file(String bucket, String key, String below, long size, String tag, Instant modified) {
        String name = "s3://" + bucket + "/" + key;
        return new SourceFile(name, below, name, size + " " + tag, modified, new ByteRanges() {
            @Override
            public long size() {
                return size;
            }

            @Override
            public byte[] read(long offset, int length) {
                String range = "bytes=" + offset + "-" + (offset + length - 1);
                byte[] bytes = options.retries.apply(() -> call(
                                name,
                                client -> client.getObject(
                                        get -> get.bucket(bucket)
                                                .key(key)
                                                .range(range)
                                                .ifMatch(tag),
                                        AsyncResponseTransformer.toBytes()))
                        .asByteArrayUnsafe());
                if (bytes.length != length) {
                    throw Problems.malformed("cannot read " + name + ": the server did not send the range " + range);
                }
                return bytes;
            }
        });
    }

    /** A refusal is a 400, so that nobody tries it again. */
    private <T> T call(String url, Function<S3AsyncClient, CompletableFuture<T>> request) {
        try {
            return s3.read(request).await();
        } catch (TiffinException e) {
            if (AwsFailures.hasStatus(e, 412)) {
                throw SourceFile.changed(url);
            }
            int status = AwsFailures.isRefusal(e) ? 400 : e.status();
            throw new TiffinException(status, "cannot read " + url + ": " + e.getMessage(), List.of(), null, e);
        }
    }

    @Override
    public void close() {
        service.close();
        vertx.close();
    }
}
