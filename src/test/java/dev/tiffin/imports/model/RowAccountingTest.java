package dev.tiffin.imports.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.StoredCodec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class RowAccountingTest {
    private static final ImportEffects CLEARS = new ImportEffects(0, 1, 0, 1, Map.of("/diet", 1L));
    private static final ImportJob.Ref REF = new ImportJob.Ref("daily", Instant.EPOCH, Instant.EPOCH.plusSeconds(60));

    @Property(seed = "7", tries = 50)
    void everyRowCountsOnceHoweverItIsBatchedAndRepeated(@ForAll long seed) {
        Random random = new Random(seed);
        int rows = 1 + random.nextInt(3000);
        List<RowBatch> chunks = new ArrayList<>();
        for (int pass = 0; pass < 2; pass++) {
            for (int first = 1, size; first <= rows; first += size) {
                size = Math.min(rows - first + 1, 1 + random.nextInt(1200));
                chunks.addAll(batch(first, size).split(200 + random.nextInt(5000)));
            }
        }
        Collections.shuffle(chunks, random);

        ImportJob job = ImportJob.begin(REF, null).finish(rows, RowCounts.ZERO);
        Map<Long, RowResultBlock> blocks = new HashMap<>();
        List<Map.Entry<Long, RowResultBlock>> copies = new ArrayList<>();
        for (RowBatch sent : chunks) {
            RowBatch chunk = ImportChunk.of(
                            new ImportChunk(REF, new ExportTime(Instant.EPOCH, true), sent, false).bytes())
                    .batch();
            job = job.receive(chunk.firstRow(), chunk.lines().size());
            long number = RowResultBlock.numberOf(chunk.firstRow());
            blocks.put(
                    number,
                    blocks.getOrDefault(number, RowResultBlock.EMPTY)
                            .with(
                                    chunk.rowNumbers().stream()
                                            .map(row -> row % 10 == 0
                                                    ? RowResultBlock.RowResult.of(new RejectedRow(row, null, "bad"))
                                                    : new RowResultBlock.RowResult(
                                                            row, RowResultBlock.RowStatus.WRITTEN, null, CLEARS))
                                            .toList(),
                                    0));
            copies.add(Map.entry(number, blocks.get(number)));
        }
        Collections.shuffle(copies, random);
        BlockCounts counts = BlockCounts.EMPTY;
        for (Map.Entry<Long, RowResultBlock> copy : copies) {
            StoredCodec<BlockCounts> codec = ImportJob.FORMAT.formatByteThenJson(BlockCounts.class);
            counts = codec.decode(codec.encode(counts.with(copy.getKey(), copy.getValue())));
        }

        assertThat(ImportReport.of(job, counts.sum(), JobCounts.ZERO))
                .isEqualTo(new ImportReport(
                        "daily",
                        ImportReport.State.DONE,
                        rows,
                        rows - rows / 10,
                        0,
                        0,
                        rows / 10,
                        0,
                        0,
                        null,
                        Instant.EPOCH,
                        null));
        int written = rows - rows / 10;
        assertThat(counts.totals().done())
                .isEqualTo(new ImportEffects(0, written, 0, written, Map.of("/diet", (long) written)));
        assertThat(blocks.values().stream()
                        .mapToInt(block -> block.rejects().size())
                        .sum())
                .isEqualTo(rows / 10);
        assertThat(job.received().runs()).containsExactly(new RowRanges.Run(1, rows));
    }

    @Test
    void aBlockOfTheLongestRejectsFitsInOneItem() {
        ImportRow.Invalid bad = ImportRow.Invalid.of("\u0001".repeat(512), "😀".repeat(5000));
        RowResultBlock block = RowResultBlock.EMPTY.with(
                LongStream.rangeClosed(ImportJob.MAX_ROWS - RowResultBlock.ROWS + 1, ImportJob.MAX_ROWS)
                        .mapToObj(
                                row -> RowResultBlock.RowResult.of(new RejectedRow(row, bad.customerId(), bad.cause())))
                        .toList(),
                0);
        assertThat(block.counts().rejected()).isEqualTo(RowResultBlock.ROWS);
        assertThat(ImportJob.FORMAT.formatByteThenJson(RowResultBlock.class).encode(block).length)
                .isLessThan(390_000);
    }

    @Test
    void aChunkOfVersionOneStaysReadable() {
        byte[] stored = ("\1" + """
                {"job":{"id":"nightly","began":"2026-03-01T00:00:00Z","expires":"2026-03-31T00:00:00Z"},"as_of":"2026-02-28T00:00:00Z","first_row":501}
                {"customer_id":"7","namespace":"prefs","data":{"diet":"végan"},"updated_at":"2026-01-01T00:00:00Z"}
                {"customer_id":"8","namespace":"prefs","deleted":true}
                {"customer_id":null,"rejected":"no id"}
                """).getBytes(UTF_8);

        ImportChunk chunk = ImportChunk.of(stored);

        assertThat(chunk.job())
                .isEqualTo(new ImportJob.Ref(
                        "nightly", Instant.parse("2026-03-01T00:00:00Z"), Instant.parse("2026-03-31T00:00:00Z")));
        assertThat(chunk.asOf()).isEqualTo(new ExportTime(Instant.parse("2026-02-28T00:00:00Z"), true));
        byte[] undated = new String(stored, UTF_8).replace("02-28", "03-01").getBytes(UTF_8);
        assertThat(ImportChunk.of(undated).asOf().stated()).isFalse();
        assertThat(Stream.of(501L, 502L, 503L).collect(Collectors.toMap(row -> row, chunk.batch()::parseRow)))
                .isEqualTo(Map.of(
                        501L,
                                new ImportRow.Change(
                                        "7",
                                        "prefs",
                                        Json.object().put("diet", "végan"),
                                        Instant.parse("2026-01-01T00:00:00Z")),
                        502L, new ImportRow.Change("8", "prefs", null, null),
                        503L, new ImportRow.Invalid(null, "no id")));
        assertThat(chunk.bytes()).isEqualTo(stored);
    }

    @Test
    void aNewerFormatWaitsForANewerNode() {
        byte[] payload = new ImportChunk(REF, new ExportTime(Instant.EPOCH, true), batch(1, 2), false).bytes();
        payload[0] = 2;
        assertThatThrownBy(() -> ImportChunk.of(payload))
                .isInstanceOfSatisfying(
                        TiffinException.class, e -> assertThat(e.status()).isEqualTo(503));
    }

    private static RowBatch batch(long first, int size) {
        return new RowBatch(
                first,
                LongStream.range(first, first + size)
                        .mapToObj(row -> Long.toString(row).getBytes(UTF_8))
                        .toList());
    }
}
