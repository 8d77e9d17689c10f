package dev.tiffin.client;

import dev.tiffin.api.TaskPage;
import dev.tiffin.api.TaskQuery;
import dev.tiffin.api.WaitingTask;
import java.util.Collections;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A search's tasks, of which it holds one page at a time. Its caller's thread owns it. */
final class PagedTasks implements Iterator<WaitingTask> {
    private final Function<TaskQuery, TaskPage> fetch;
    private Iterator<WaitingTask> current = Collections.emptyIterator();
    private @Nullable TaskQuery nextPage;

    PagedTasks(TaskQuery query, Function<TaskQuery, TaskPage> fetch) {
        this.nextPage = query;
        this.fetch = fetch;
    }

    @Override
    public boolean hasNext() {
        while (!current.hasNext() && nextPage != null) {
            TaskQuery query = nextPage;
            TaskPage page = fetch.apply(query);
            current = page.items().iterator();
            nextPage = page.next().map(query::cursor).orElse(null);
        }
        return current.hasNext();
    }

    @Override
    public WaitingTask next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return current.next();
    }
}
