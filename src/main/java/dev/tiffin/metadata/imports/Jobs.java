package dev.tiffin.metadata.imports;

import static java.util.Objects.requireNonNullElse;

import dev.tiffin.metadata.imports.core.Counts;
import dev.tiffin.metadata.imports.core.Job;
import dev.tiffin.metadata.imports.core.Reject;
import dev.tiffin.metadata.imports.core.Report;
import dev.tiffin.state.StateStore;
import dev.tiffin.wire.Durations;
import dev.tiffin.wire.Names;
import dev.tiffin.wire.Page;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The fleet's import jobs and their reports. Safe on any thread. */
public final class Jobs {
    private final StateStore store;
    private final Clock clock;
    private final Duration retention;

    public Jobs(StateStore store, Clock clock, Duration retention) {
        this.store = store;
        this.clock = clock;
        this.retention = retention;
    }

    public Future<Report> report(String id) {
        return require(id).compose(this::report);
    }

    public Future<Page<Report>> reports(Page.Query query) {
        return shelf(null)
                .page(query)
                .compose(page -> Steps.map(page.items(), this::report).map(items -> new Page<>(items, page.next())));
    }

    public Future<Page<Reject>> rejects(String id, Page.Query query) {
        String after = requireNonNullElse(query.after(), "0");
        if (!after.matches("[0-9]{1,18}")) {
            throw Problems.malformed("the cursor is not one that this list gave as 'next'");
        }
        return require(id).compose(job -> ledger(job.ref()).rejects(Long.parseLong(after), query.limit()));
    }

    public Future<Report> finish(String id, long rows) {
        return decide(id, (job, counts) -> job.finish(rows, counts));
    }

    public Future<Report> cancel(String id) {
        return decide(id, Job::cancel);
    }

    /** The job of this name, which begins now if there is none. */
    Future<Job> open(String id) {
        Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
        return change(Job.begin(new Job.Ref(id, now, now.plus(retention))), job -> job);
    }

    /** Applies the change to the job as it is stored, or to {@code seen} if it isn't. */
    Future<Job> change(Job seen, UnaryOperator<Job> change) {
        return shelf(seen.ref().expires()).update(seen.ref().id(), seen, change);
    }

    Future<Optional<Job>> find(String id) {
        return shelf(null).get(id);
    }

    Ledger ledger(Job.Ref job) {
        return new Ledger(store, job);
    }

    private Future<Report> decide(String id, BiFunction<Job, Counts, Job> decision) {
        return require(id)
                .compose(seen -> ledger(seen.ref())
                        .counts()
                        .compose(counts ->
                                change(seen, job -> decision.apply(job, counts)).map(job -> Report.of(job, counts))));
    }

    private Future<Report> report(Job job) {
        return ledger(job.ref()).counts().map(counts -> Report.of(job, counts));
    }

    private Future<Job> require(String id) {
        return find(Names.check("job", id))
                .map(job -> job.orElseThrow(() -> Problems.unknown("there is no import " + Problems.quote(id)
                        + "; a report is kept for " + Durations.format(retention))));
    }

    private Shelf<Job> shelf(@Nullable Instant expires) {
        return new Shelf<>(store, "imports", Job.class, expires);
    }
}
