package dev.tiffin.metadata.fallback;

import dev.tiffin.backend.bucket.Bucket;
import dev.tiffin.metadata.core.Namespace;
import dev.tiffin.metadata.namespaces.Registration;
import dev.tiffin.settings.SettingsCopy;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The namespaces as the copy has them, for a node without a store. */
public final class CopiedNamespaces {
    private final Bucket bucket;
    private volatile @Nullable Map<String, Namespace> live;

    public CopiedNamespaces(Bucket bucket) {
        this.bucket = bucket;
    }

    /** A failure leaves the last known ones in force. */
    public Future<?> load() {
        return SettingsCopy.load(bucket)
                .map(copy -> live = Registration.liveAmong(copy.entries(Registration.KIND, Registration.class)));
    }

    /** Fails with a 503 until they have been loaded. */
    public Map<String, Namespace> live() {
        Map<String, Namespace> known = live;
        if (known == null) {
            throw Problems.unavailable("this node has not yet read the namespaces from " + bucket.title(), null);
        }
        return known;
    }
}
