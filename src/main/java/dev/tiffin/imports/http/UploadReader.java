package dev.tiffin.imports.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.documents.model.ImportMode;
import dev.tiffin.documents.model.Namespace;
import dev.tiffin.documents.model.Shares;
import dev.tiffin.documents.store.NamespaceLookup;
import dev.tiffin.imports.formats.FileOptions;
import dev.tiffin.imports.formats.FileOptions.Format;
import dev.tiffin.imports.formats.RowFileReader;
import dev.tiffin.imports.jobs.ImportAccess;
import dev.tiffin.imports.jobs.ImportSubmitter.Upload;
import dev.tiffin.imports.model.ExportTime;
import dev.tiffin.imports.model.ImportRequest;
import dev.tiffin.imports.model.ImportRow;
import dev.tiffin.imports.model.RowBatch;
import dev.tiffin.imports.model.RowPrecheck;
import dev.tiffin.imports.model.SourceDigest;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.http.ApiRequest;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.input.ResourceNames;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import io.vertx.core.Future;
import io.vertx.core.WorkerExecutor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.input.BoundedInputStream;

/**
 * Reads requests' rows off the event loop. Gzip and CSV make small bodies into large rows, so the rows that a node holds
 * have a bound of their own.
 */
public final class UploadReader {
    private static final Pattern CHARSET = Pattern.compile("(?i);\\s*charset=\"?([^\";\\s]+)");

    /** The least that a request counts for, which bounds how many may wait. */
    private static final long MIN_REQUEST_BYTES = 256 << 10;

    /** Above the largest request, and below what may wait for Kafka at once. */
    private static final long MAX_REQUEST_BYTES = 40 << 20;

    private static final long MAX_NODE_BYTES = 64 << 20;

    private final WorkerExecutor readers;
    private final NamespaceLookup namespaces;
    private final RequestLimits limits;
    private final Clock clock;
    private final AtomicLong heldBytes = new AtomicLong();

    public UploadReader(WorkerExecutor readers, NamespaceLookup namespaces, RequestLimits limits, Clock clock) {
        this.readers = readers;
        this.namespaces = namespaces;
        this.limits = limits;
        this.clock = clock;
    }

    /** What the request's query says of its job. */
    ImportRequest jobOptions(ApiRequest request) {
        ImportMode mode = request.query("mode")
                .map(word -> ImportMode.parse("?mode", word))
                .orElse(null);
        BigDecimal maxDeleted = request.query("max_deleted")
                .map(share -> Shares.parse("max_deleted", share))
                .orElse(null);
        if (maxDeleted != null && mode != ImportMode.SNAPSHOT) {
            throw Problems.malformed(
                    "?max_deleted needs ?mode=snapshot, since no other mode deletes what it doesn't name");
        }
        ExportTime asOf = time(request, "as_of", true)
                .or(() -> time(request, "file_time", false))
                .orElse(null);
        return new ImportRequest(mode, maxDeleted, asOf, request.caller().authorName(), request.flag("dry_run"));
    }

    private Optional<ExportTime> time(ApiRequest request, String name, boolean stated) {
        return request.query(name).map(text -> {
            // An offset's unescaped plus sign arrives as a space.
            ObjectNode query = Json.object().put(name, text.replaceFirst(" (?=\\d\\d:\\d\\d$)", "+"));
            Instant time = RequestField.root(query).get(name).time();
            return new ExportTime(RowPrecheck.requireNotFuture(name, time, clock.instant()), stated);
        });
    }

    /** Gives {@code use} the rows, if the caller may write them all. They count against the bound until its result completes. */
    <T> Future<T> read(ApiRequest request, ImportAccess access, long firstRow, Function<Upload, Future<T>> use) {
        Optional<String> namespace = request.query("namespace").map(name -> ResourceNames.check("namespace", name));
        namespace.ifPresent(access::require);
        FileOptions options = fileOptions(request);
        SourceDigest source =
                request.header(SourceDigest.HEADER).map(SourceDigest::parse).orElse(null);
        AtomicLong requestBytes = new AtomicLong();
        return Futures.attempt(() -> {
                    reserve(requestBytes, MIN_REQUEST_BYTES);
                    return namespace
                            .map(name -> namespaces.require(name).map(Namespace::schema))
                            .orElseGet(() -> Future.succeededFuture(Json.object()));
                })
                .compose(schema -> readers.executeBlocking(
                        () -> {
                            Set<String> names = new HashSet<>(namespace.stream().toList());
                            List<byte[]> lines = lines(request, options, schema, requestBytes, names);
                            return new Upload(new RowBatch(firstRow, lines), access.requireAll(names), source);
                        },
                        false))
                .compose(use)
                .andThen(answered -> heldBytes.addAndGet(-requestBytes.get()));
    }

    /** Each row as its {@link ImportRow#line}. It adds their namespaces to {@code names}. */
    private List<byte[]> lines(
            ApiRequest request, FileOptions options, JsonNode schema, AtomicLong requestBytes, Set<String> names) {
        RowPrecheck precheck = new RowPrecheck(limits, clock.instant());
        List<byte[]> lines = new ArrayList<>();
        try (InputStream body = body(request)) {
            RowFileReader.read(body, options, schema, entry -> {
                if (lines.size() == limits.requestEntries()) {
                    throw tooLarge("has more than " + limits.requestEntries() + " rows");
                }
                if (entry.row() instanceof ImportRow.Change change && ResourceNames.isValid(change.namespace())) {
                    names.add(change.namespace());
                }
                byte[] line = precheck.check(entry.row()).line();
                reserve(requestBytes, line.length);
                lines.add(line);
            });
        } catch (IOException e) {
            throw Problems.malformed("the body is not whole gzip: " + Problems.describe(e));
        }
        // Unlike an empty array, this is what a failed export or a mistyped file name sends.
        if (lines.isEmpty() && options.format() == Format.NDJSON) {
            throw Problems.malformed("the body has no rows");
        }
        return lines;
    }

    private void reserve(AtomicLong requestBytes, long bytes) {
        long all = heldBytes.addAndGet(bytes);
        if (requestBytes.addAndGet(bytes) > MAX_REQUEST_BYTES) {
            throw tooLarge("has rows that come to more than " + MAX_REQUEST_BYTES + " bytes as JSON");
        }
        if (all > MAX_NODE_BYTES) {
            throw Problems.overloaded("this node is holding too many rows for import");
        }
    }

    private InputStream body(ApiRequest request) throws IOException {
        InputStream sent = new ByteArrayInputStream(request.bytes());
        String coding = request.header("Content-Encoding").orElse("identity");
        return switch (coding.toLowerCase(Locale.ROOT)) {
            case "identity" -> {
                if (RowFileReader.isGzip(request.bytes())) {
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

    private static FileOptions fileOptions(ApiRequest request) {
        String type = request.header("Content-Type").orElse("");
        Format format = switch (type.replaceFirst(";.*", "").strip().toLowerCase(Locale.ROOT)) {
            case "text/csv", "text/tab-separated-values" -> Format.CSV;
            case "application/x-ndjson", "application/ndjson", "application/jsonl" -> Format.NDJSON;
            default -> Format.JSON_ARRAY;
        };
        Optional<String> charset = CHARSET.matcher(type).results().findFirst().map(found -> found.group(1));
        return new FileOptions(
                format,
                FileOptions.Source.QUERY,
                name -> request.query(name).or(() -> charset.filter(given -> name.equals("encoding"))));
    }

    private static TiffinException tooLarge(String complaint) {
        return Problems.tooLarge(
                "the request " + complaint + "; send it in batches under one ?job, as 'tiffin import' does");
    }
}
