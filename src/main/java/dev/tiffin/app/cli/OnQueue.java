package dev.tiffin.app.cli;

import picocli.CommandLine.Parameters;

/** The mixin of a command whose first argument is a queue. */
final class OnQueue {

    @Parameters(index = "0", paramLabel = "QUEUE", description = "The queue.")
    String name;

    Target target() {
        return Target.of("/v1/queues/*", name);
    }

    /** A route below the queue's own, as for {@link Target#of}. */
    Target target(String path, String... segments) {
        return new Target(target().text() + Target.of(path, segments).text());
    }
}
