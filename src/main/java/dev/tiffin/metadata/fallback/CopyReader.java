package dev.tiffin.metadata.fallback;

import dev.tiffin.backend.bucket.Bucket;
import dev.tiffin.backend.bucket.Stored;
import dev.tiffin.metadata.Fallback;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import java.util.Optional;

/** Reads customers from the copy. */
public final class CopyReader implements Fallback {
    private final Bucket bucket;
    private volatile boolean complete;

    public CopyReader(Bucket bucket) {
        this.bucket = bucket;
    }

    @Override
    public Future<Optional<Copy>> read(String customerId) {
        String key = CopyFormat.key(customerId);
        return bucket.get(Bucket.Lane.READS, key)
                .compose(found -> found.isPresent()
                        ? Future.succeededFuture(Optional.of(
                                CopyFormat.decode(found.get().bytes()).orElseThrow(() -> Stored.damaged(bucket, key))))
                        : (complete ? Future.<Void>succeededFuture() : check()).map(Optional.<Copy>empty()));
    }

    /** Reads the manifest again. It fails with a 503 unless the copy is complete. */
    public Future<Void> check() {
        return Manifest.read(bucket).compose(manifest -> {
            complete = manifest.map(Manifest::complete).orElse(false);
            return complete
                    ? Future.succeededFuture()
                    : Future.failedFuture(Problems.unavailable(
                            bucket.title() + " holds no complete copy; run 'tiffin fallback rebuild'", null));
        });
    }
}
