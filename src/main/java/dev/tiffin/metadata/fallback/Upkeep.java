package dev.tiffin.metadata.fallback;

import dev.tiffin.metadata.ChangeFeed;
import io.vertx.core.Future;
import io.vertx.core.Vertx;

/** A node's part in keeping the copy: it joins the copy's group on the feed, and builds the copy of a small store. */
public final class Upkeep {
    private final Vertx vertx;
    private final CopyReader reader;
    private final Copier copier;
    private final Follower follower;
    private final ChangeFeed feed;

    // Owned by whoever runs the rounds.
    private String joined = "";
    private boolean large;

    public Upkeep(Vertx vertx, CopyReader reader, Copier copier, Follower follower, ChangeFeed feed) {
        this.vertx = vertx;
        this.reader = reader;
        this.copier = copier;
        this.follower = follower;
        this.feed = feed;
    }

    /** Fails, saying why, unless the copy can be reached and is complete. Rounds must not overlap. */
    public Future<Void> round() {
        return reader.check()
                .transform(checked -> checked.succeeded() && !joined.isEmpty()
                        ? Future.succeededFuture()
                        : Manifest.ensure(copier.bucket()).compose(this::adopt).compose(adopted -> reader.check()));
    }

    private Future<?> adopt(Manifest manifest) {
        if (joined.isEmpty()) {
            joined = manifest.id();
            feed.subscribe("fallback-" + joined, follower::take);
        }
        if (manifest.complete() || large) {
            return Future.succeededFuture();
        }
        // Scanning a large store costs money, and every node would do it, so that is left to the operator.
        return copier.store().scan(null, Rebuild.PAGE).compose(page -> {
            large = page.next() != null;
            return large ? Future.succeededFuture() : new Rebuild(vertx, copier).run();
        });
    }
}
