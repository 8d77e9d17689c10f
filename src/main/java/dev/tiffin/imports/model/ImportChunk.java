package dev.tiffin.imports.model;

import dev.tiffin.platform.json.StoredCodec;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A task's payload: rows of one block. It is a header and then the rows, each ending in a newline.
 *
 * @param asOf the time of the rows that give none
 * @param merges the rows are merge patches. It is here, since they may outlive their job's report.
 */
public record ImportChunk(ImportJob.Ref job, ExportTime asOf, RowBatch batch, boolean merges) {
    /** The most bytes of rows. It leaves room for the header in a payload of 900 KiB, and has room for the largest document. */
    public static final int MAX_BYTES = 768 << 10;

    private static final StoredCodec<Header> HEADER = ImportJob.FORMAT.formatByteThenJson(Header.class);

    record Header(
            ImportJob.Ref job,
            Instant asOf,
            @Nullable Boolean assumed,
            long firstRow,
            @Nullable Boolean merges) {
        /** The first release never sets {@code assumed}. It gives the job's start if the sender stated no time. */
        ExportTime time() {
            return new ExportTime(asOf, assumed == null && !asOf.equals(job.began()));
        }
    }

    /** A chunk of just this row. */
    public ImportChunk only(long row) {
        int index = (int) (row - batch.firstRow());
        return new ImportChunk(job, asOf, new RowBatch(row, batch.lines().subList(index, index + 1)), merges);
    }

    public byte[] bytes() {
        List<byte[]> lines = new ArrayList<>(batch.lines());
        lines.add(
                0,
                HEADER.encode(new Header(
                        job, asOf.at(), asOf.stated() ? null : true, batch.firstRow(), merges ? true : null)));
        ByteBuffer payload = ByteBuffer.allocate(
                lines.stream().mapToInt(line -> line.length + 1).sum());
        lines.forEach(line -> payload.put(line).put((byte) '\n'));
        return payload.array();
    }

    public static ImportChunk of(byte[] payload) {
        List<byte[]> lines = new ArrayList<>();
        int start = 0;
        // The first byte is the version, whatever its value.
        for (int i = 1; i < payload.length; i++) {
            if (payload[i] == '\n') {
                lines.add(Arrays.copyOfRange(payload, start, i));
                start = i + 1;
            }
        }
        Header header = HEADER.decode(lines.isEmpty() ? payload : lines.remove(0));
        return new ImportChunk(
                header.job(), header.time(), new RowBatch(header.firstRow(), lines), header.merges() != null);
    }
}
