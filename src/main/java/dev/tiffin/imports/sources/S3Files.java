package dev.tiffin.imports.sources;

import dev.tiffin.api.TiffinException;
import dev.tiffin.imports.files.ByteRanges;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.store.aws.AwsFailures;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.async.AsyncResponseTransformer;
import software.amazon.awssdk.services.s3.S3AsyncClient;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Finds the objects at an {@code s3://} path. Every method blocks, and is safe on any thread but an event loop. */
final class S3Files implements AutoCloseable {
    private final S3Connection s3;
    private final S3Connection.Retries retries;

    S3Files(S3Connection.Options options) {
        s3 = new S3Connection(options);
        retries = options.retries();
    }

    /**
     * The object of that name, or else the folder, or else the objects beside it whose names start so, as Redshift's do.
     * Those come last, and include no folders, so that {@code day1} never means {@code day10/}.
     */
    List<SourceFile> list(String url) {
        Matcher parts = S3Connection.URL.matcher(url);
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
            return Optional.of(file(bucket, key, "", head.contentLength(), head.eTag(), timeOf(head)));
        } catch (TiffinException e) {
            // A refused HEAD has no body to say why. The listing that follows has one.
            if (!AwsFailures.isRefusal(e)) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** An export's rows may be as old as its start, so they must not overwrite what was written while it ran. */
    private static Instant timeOf(HeadObjectResponse head) {
        try {
            String began = head.metadata().get(S3Connection.EXPORT_BEGAN);
            return began == null ? head.lastModified() : Instant.parse(began);
        } catch (DateTimeParseException notOurs) {
            return head.lastModified();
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
                byte[] bytes = retries.run(() -> call(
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

    private <T> T call(String url, Function<S3AsyncClient, CompletableFuture<T>> request) {
        try {
            return s3.call("cannot read " + url, request);
        } catch (TiffinException e) {
            throw AwsFailures.hasStatus(e, 412) ? SourceFile.changed(url) : e;
        }
    }

    @Override
    public void close() {
        s3.close();
    }
}
