package dev.tiffin.tools.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The filters that the lists of waiting, running and dead tasks share. */
final class TaskFilterOptions {

    @Option(names = "--id", paramLabel = "ID", description = "Only the tasks with this id.")
    private @Nullable String id;

    @Option(names = "--name", paramLabel = "NAME", description = "Only the tasks with this name.")
    private @Nullable String name;

    @Option(names = "--key", paramLabel = "KEY", description = "Only the tasks with this key.")
    private @Nullable String key;

    @Option(names = "--group", paramLabel = "GROUP", description = "Only the tasks of this group.")
    private @Nullable String group;

    @Option(names = "--due-before", paramLabel = "TIME", description = "Only those due before this RFC 3339 time.")
    private @Nullable String dueBefore;

    @Option(names = "--due-after", paramLabel = "TIME", description = "Only those due at this time or later.")
    private @Nullable String dueAfter;

    RequestPath addTo(RequestPath list) {
        return list.with("id", id)
                .with("name", name)
                .with("key", key)
                .with("group", group)
                .with("due_before", dueBefore)
                .with("due_after", dueAfter);
    }
}
