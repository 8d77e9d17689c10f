package dev.tiffin.metadata.fallback;

import dev.tiffin.api.TiffinException;
import dev.tiffin.backend.bucket.Bucket;
import dev.tiffin.backend.bucket.Stored;
import dev.tiffin.wire.Json;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import java.util.Optional;
import java.util.UUID;

/**
 * What a copy says of itself.
 *
 * @param id names its consumer group, so that two copies of one fleet each get every change
 * @param complete it has been built from a whole scan, so a customer without an object has no documents
 */
record Manifest(String id, boolean complete) {
    static final String KEY = "manifest.json";

    static Future<Optional<Manifest>> read(Bucket bucket) {
        return bucket.get(Bucket.Lane.READS, KEY).map(found -> found.flatMap(blob -> decode(blob.bytes())));
    }

    /** Creates the manifest unless there is one. */
    static Future<Manifest> ensure(Bucket bucket) {
        Manifest fresh = new Manifest(UUID.randomUUID().toString(), false);
        return bucket.rewrite(
                        KEY,
                        stored -> Future.succeededFuture(
                                stored.flatMap(Manifest::decode).isPresent()
                                        ? Optional.empty()
                                        : Optional.of(fresh.encode())))
                .compose(written -> read(bucket))
                .map(found -> found.orElseThrow(() -> emptied(bucket)));
    }

    /** Fails if the copy was emptied since this manifest was read. */
    Future<Boolean> markComplete(Bucket bucket) {
        return bucket.rewrite(KEY, stored -> {
            Manifest now = stored.flatMap(Manifest::decode)
                    .filter(manifest -> manifest.id.equals(id))
                    .orElseThrow(() -> emptied(bucket));
            return Future.succeededFuture(
                    now.complete ? Optional.empty() : Optional.of(new Manifest(id, true).encode()));
        });
    }

    private static TiffinException emptied(Bucket bucket) {
        return Problems.unavailable(bucket.title() + " was emptied while the copy was being built", null);
    }

    private byte[] encode() {
        return Json.bytes(Stored.object().put("id", id).put("complete", complete));
    }

    private static Optional<Manifest> decode(byte[] bytes) {
        return Stored.read(
                bytes,
                object -> new Manifest(
                        object.required("id").asText(),
                        object.required("complete").asBoolean()));
    }
}
