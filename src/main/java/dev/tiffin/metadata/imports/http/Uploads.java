package dev.tiffin.metadata.imports.http;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.bus.Futures;
import dev.tiffin.metadata.Namespaces;
import dev.tiffin.metadata.core.Namespace;
import dev.tiffin.metadata.imports.Reach;
import dev.tiffin.metadata.imports.core.Admission;
import dev.tiffin.metadata.imports.core.Batch;
import dev.tiffin.metadata.imports.core.Row;
import dev.tiffin.metadata.imports.files.Dialect;
import dev.tiffin.metadata.imports.files.RowFile;
import dev.tiffin.web.Request;
import dev.tiffin.wire.Json;
import dev.tiffin.wire.Limits;
import dev.tiffin.wire.Names;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import io.vertx.core.WorkerExecutor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.input.BoundedInputStream;

/**
 * Reads requests' rows off the event loop. Gzip and CSV make small bodies into large rows, so the rows that a node holds
 * have a bound of their own.
 */
public final class Uploads {
    private static final Pattern CHARSET = Pattern.compile("(?i);\\s*charset=\"?([^\";\\s]+)");

    /** The least that a request counts for, which bounds how many may wait. */
    private static final long LEAST_BYTES = 256 << 10;

    /** Above the largest request, and below what may wait for Kafka at once. */
    private static final long MOST_BYTES = 40 << 20;

    private static final long NODE_BYTES = 64 << 20;

    private final WorkerExecutor readers;
    private final Namespaces namespaces;
    private final Limits limits;
    private final Clock clock;
    private final AtomicLong held = new AtomicLong();

    public Uploads(WorkerExecutor readers, Namespaces namespaces, Limits limits, Clock clock) {
        this.readers = readers;
        this.namespaces = namespaces;
        this.limits = limits;
        this.clock = clock;
    }

    Admission admission() {
        return new Admission(limits, clock.instant());
    }

    /** The rows, each as its {@link Row#line}, count against the bound until what {@code use} returns has completed. It also gets their namespaces, which are all within reach. */
    <T> Future<T> read(Request request, Reach reach, BiFunction<List<byte[]>, Set<String>, Future<T>> use) {
        Set<String> touched = new HashSet<>();
        request.query("namespace").ifPresent(name -> touched.add(reach.require(Names.check("namespace", name))));
        Dialect dialect = dialect(request);
        AtomicLong mine = new AtomicLong();
        return Futures.attempt(() -> {
                    hold(mine, LEAST_BYTES);
                    return request.query("namespace")
                            .map(name -> namespaces.require(name).map(Namespace::schema))
                            .orElseGet(() -> Future.succeededFuture(Json.object()));
                })
                .compose(schema -> readers.executeBlocking(() -> lines(request, dialect, schema, mine, touched), false))
                .compose(lines -> use.apply(lines, reach.requireAll(touched)))
                .andThen(answered -> held.addAndGet(-mine.get()));
    }

    Future<Map<Long, Row>> parse(Batch batch) {
        return readers.executeBlocking(() -> batch.rows(batch.numbers().boxed().toList()), false);
    }

    private List<byte[]> lines(
            Request request, Dialect dialect, JsonNode schema, AtomicLong mine, Set<String> touched) {
        Admission admission = admission();
        List<byte[]> lines = new ArrayList<>();
        try (InputStream body = body(request)) {
            RowFile.read(body, dialect, schema, entry -> {
                if (lines.size() == limits.requestEntries()) {
                    throw tooLarge("has more than " + limits.requestEntries() + " rows");
                }
                if (entry.row() instanceof Row.Change change && Names.isValid(change.namespace())) {
                    touched.add(change.namespace());
                }
                byte[] line = admission.check(entry.row()).line();
                hold(mine, line.length);
                lines.add(line);
            });
            // Unlike an empty array, this is what a failed export or a mistyped file name sends.
            if (lines.isEmpty() && format(request) == Dialect.Format.NDJSON) {
                throw Problems.malformed("the body has no rows");
            }
            return lines;
        } catch (IOException e) {
            throw Problems.malformed("the body is not whole gzip: " + Problems.describe(e));
        }
    }

    private void hold(AtomicLong mine, long bytes) {
        long all = held.addAndGet(bytes);
        if (mine.addAndGet(bytes) > MOST_BYTES) {
            throw tooLarge("has rows that come to more than " + MOST_BYTES + " bytes as JSON");
        }
        if (all > NODE_BYTES) {
            throw Problems.full("this node is holding too many rows for import");
        }
    }

    private InputStream body(Request request) throws IOException {
        InputStream sent = new ByteArrayInputStream(request.bytes());
        String coding = request.header("Content-Encoding").orElse("identity");
        return switch (coding.toLowerCase(Locale.ROOT)) {
            case "identity" -> {
                if (RowFile.isGzip(request.bytes())) {
                    throw Problems.malformed("the body is gzipped, so it needs the header Content-Encoding: gzip");
                }
                yield sent;
            }
            case "gzip", "x-gzip" ->
                BoundedInputStream.builder()
                        .setInputStream(new GZIPInputStream(sent))
                        .setMaxCount(limits.requestBytes() + 1L)
                        .setOnMaxCount((max, count) -> {
                            throw tooLarge("is larger than " + limits.requestBytes() + " bytes once it is unzipped");
                        })
                        .get();
            default -> throw new TiffinException(415, "Content-Encoding must be gzip, not " + Problems.quote(coding));
        };
    }

    private static Dialect.Format format(Request request) {
        String type = request.header("Content-Type").orElse("");
        return switch (type.replaceFirst(";.*", "").strip().toLowerCase(Locale.ROOT)) {
            case "text/csv", "text/tab-separated-values" -> Dialect.Format.CSV;
            case "application/x-ndjson", "application/ndjson", "application/jsonl" -> Dialect.Format.NDJSON;
            default -> Dialect.Format.JSON_ARRAY;
        };
    }

    private static Dialect dialect(Request request) {
        String type = request.header("Content-Type").orElse("");
        Optional<String> charset = CHARSET.matcher(type).results().findFirst().map(found -> found.group(1));
        return new Dialect(
                format(request),
                Dialect.Source.QUERY,
                name -> request.query(name).or(() -> charset.filter(given -> name.equals("encoding"))));
    }

    private static TiffinException tooLarge(String complaint) {
        return Problems.tooLarge(
                "the request " + complaint + "; send it in batches under one ?job, as 'tiffin import' does");
    }
}
