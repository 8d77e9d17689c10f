package dev.tiffin.tools.export;

import dev.tiffin.api.TiffinException;
import dev.tiffin.imports.sources.S3Connection;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.store.aws.AwsFailures;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import org.apache.commons.codec.digest.DigestUtils;
import software.amazon.awssdk.core.async.AsyncRequestBody;
import software.amazon.awssdk.services.s3.S3AsyncClient;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;

/**
 * An export to an S3 object, as a multipart upload, so the object appears or is replaced only once it is whole. One thread
 * uses it, and the JVM's shutdown may abort it.
 */
public final class S3Export implements ExportTarget {
    private static final int PART_BYTES = 8 << 20;

    /** S3 takes this many parts, so the later half are larger. That makes room for 351 GiB. */
    private static final int MAX_PARTS = 10_000;

    private static final int LATER_PART_BYTES = 64 << 20;

    private final String url;
    private final String bucket;
    private final String key;
    private final String began;
    private final S3Connection s3;
    private final S3Connection.Retries retries;
    private final Consumer<String> warnings;
    private final String uploadId;
    private final List<CompletedPart> parts = new ArrayList<>();
    private final OutputStream stream = new PartStream();

    /** Whether the upload is complete, or an abort has been tried. */
    private final AtomicBoolean ended = new AtomicBoolean();

    /** S3 keeps the parts of an unfinished upload, and charges for them, though no listing of objects shows them. */
    private final Thread abortOnSignal = new Thread(this::abort, "tiffin-export-abort");

    private ByteBuffer openPart = ByteBuffer.allocate(PART_BYTES);

    /** @param began the time before the export's first document was read */
    public S3Export(String url, Instant began, S3Connection.Options options, Consumer<String> warnings) {
        Matcher place = S3Connection.URL.matcher(url);
        if (!place.matches() || place.group(2).isEmpty() || url.endsWith("/")) {
            throw Problems.malformed(url + " names no object; give one like s3://BUCKET/prefs.parquet");
        }
        this.url = url;
        this.began = began.toString();
        this.warnings = warnings;
        bucket = place.group(1);
        key = place.group(2);
        retries = options.retries();
        s3 = new S3Connection(options);
        try {
            // Never tried again, so that a wrong address or bucket fails at once.
            uploadId = call(client -> client.createMultipartUpload(create ->
                            create.bucket(bucket).key(key).metadata(Map.of(S3Connection.EXPORT_BEGAN, this.began))))
                    .uploadId();
        } catch (RuntimeException e) {
            s3.close();
            throw e;
        }
        Runtime.getRuntime().addShutdownHook(abortOnSignal);
    }

    @Override
    public OutputStream stream() {
        return stream;
    }

    @Override
    public void commit() {
        // An upload needs a part, even an empty one.
        if (openPart.position() > 0 || parts.isEmpty()) {
            uploadPart();
        }
        retries.run(this::complete);
        ended.set(true);
    }

    private void uploadPart() {
        int number = parts.size() + 1;
        if (number > MAX_PARTS) {
            throw Problems.tooLarge("the export is too large for one upload to S3; write it to a file");
        }
        ByteBuffer bytes = openPart.flip();
        String md5 = md5(bytes.duplicate());
        String tag = retries.run(() -> call(client -> client.uploadPart(
                        part -> part.bucket(bucket)
                                .key(key)
                                .uploadId(uploadId)
                                .partNumber(number)
                                .contentMD5(md5),
                        AsyncRequestBody.fromRemainingByteBufferUnsafe(bytes.duplicate()))))
                .eTag();
        parts.add(CompletedPart.builder().partNumber(number).eTag(tag).build());
        openPart = number == MAX_PARTS / 2 ? ByteBuffer.allocate(LATER_PART_BYTES) : openPart.clear();
    }

    private static String md5(ByteBuffer bytes) {
        return Base64.getEncoder().encodeToString(DigestUtils.digest(DigestUtils.getMd5Digest(), bytes));
    }

    /** Returns the object's tag. */
    private String complete() {
        try {
            return call(client -> client.completeMultipartUpload(complete -> complete.bucket(bucket)
                            .key(key)
                            .uploadId(uploadId)
                            .multipartUpload(upload -> upload.parts(parts))))
                    .eTag();
        } catch (TiffinException e) {
            // If an earlier attempt succeeded and its reply was lost, the server may no longer know the upload.
            return tagIfStored().orElseThrow(() -> e);
        }
    }

    /** Empty unless the object is known to be this export. */
    private Optional<String> tagIfStored() {
        try {
            return Optional.of(call(client ->
                            client.headObject(head -> head.bucket(bucket).key(key))))
                    .filter(object -> began.equals(object.metadata().get(S3Connection.EXPORT_BEGAN)))
                    .map(HeadObjectResponse::eTag);
        } catch (TiffinException absentOrUnreadable) {
            return Optional.empty();
        }
    }

    private void abort() {
        if (ended.getAndSet(true)) {
            return;
        }
        try {
            s3.call(
                    "cannot abort the upload " + uploadId + " to " + url,
                    client -> client.abortMultipartUpload(
                            abort -> abort.bucket(bucket).key(key).uploadId(uploadId)));
        } catch (TiffinException e) {
            if (!AwsFailures.hasStatus(e, 404)) {
                warnings.accept(e.getMessage() + ". The bucket keeps its parts until it is aborted.");
            }
        }
    }

    private <T> T call(Function<S3AsyncClient, CompletableFuture<T>> request) {
        return s3.call("cannot write " + url, request);
    }

    @Override
    public void close() {
        abort();
        try {
            Runtime.getRuntime().removeShutdownHook(abortOnSignal);
        } catch (IllegalStateException shuttingDown) {
            // The hook may still be using the connection.
            return;
        }
        s3.close();
    }

    /** Uploads each part as it fills. */
    private final class PartStream extends OutputStream {
        @Override
        public void write(int next) {
            write(new byte[] {(byte) next}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            for (int done = 0; done < length; ) {
                int count = Math.min(length - done, openPart.remaining());
                openPart.put(bytes, offset + done, count);
                done += count;
                if (!openPart.hasRemaining()) {
                    uploadPart();
                }
            }
        }
    }
}
