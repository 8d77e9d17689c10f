package dev.tiffin.metadata.imports;

import static java.util.Objects.requireNonNullElse;

import dev.tiffin.bus.Futures;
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
import java.util.Set;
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

    public Future<Report> report(String id, Reach reach) {
        return require(id, reach).compose(this::report);
    }

    /** A page is short by the jobs that are out of reach. */
    public Future<Page<Report>> reports(Page.Query query, Reach reach) {
        return shelf(null)
                .page(query)
                .compose(page -> Futures.inTurns(
                                page.items().stream().filter(reach::covers).toList(), Shelf.AT_ONCE, this::report)
                        .map(items -> new Page<>(items, page.next())));
    }

    public Future<Page<Reject>> rejects(String id, Page.Query query, Reach reach) {
        String after = requireNonNullElse(query.after(), "0");
        if (!after.matches("[0-9]{1,18}")) {
            throw Problems.malformed("the cursor is not one that this list gave as 'next'");
        }
        return require(id, reach).compose(job -> ledger(job.ref()).rejects(Long.parseLong(after), query.limit()));
    }

    public Future<Report> finish(String id, long rows, Reach reach) {
        return decide(id, reach, (job, counts) -> job.finish(rows, counts));
    }

    public Future<Report> cancel(String id, Reach reach) {
        return decide(id, reach, Job::cancel);
    }

    /** The job of this name, which begins now if there is none. */
    Future<Job> open(String id, Set<String> namespaces, Reach reach) {
        Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
        return change(
                Job.begin(new Job.Ref(id, now, now.plus(retention))).touch(namespaces),
                job -> reach.require(job).touch(namespaces));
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

    private Future<Report> decide(String id, Reach reach, BiFunction<Job, Counts, Job> decision) {
        return require(id, reach)
                .compose(seen -> ledger(seen.ref())
                        .counts()
                        .compose(counts ->
                                change(seen, job -> decision.apply(job, counts)).map(job -> Report.of(job, counts))));
    }

    private Future<Report> report(Job job) {
        return ledger(job.ref()).counts().map(counts -> Report.of(job, counts));
    }

    private Future<Job> require(String id, Reach reach) {
        return find(Names.check("job", id))
                .map(job -> job.orElseThrow(() -> Problems.unknown("there is no import " + Problems.quote(id)
                        + "; a report is kept for " + Durations.format(retention))))
                .map(reach::require);
    }

    private Shelf<Job> shelf(@Nullable Instant expires) {
        return new Shelf<>(store, "imports", Job.class, expires);
    }
}
