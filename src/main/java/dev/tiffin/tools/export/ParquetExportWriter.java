package dev.tiffin.tools.export;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tiffin.platform.json.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;

/**
 * An import's enveloped rows, as Parquet. Apache's library encodes the values, the headers and the footer. Its
 * ParquetFileWriter is not used, since nothing that calls it compiles without Hadoop.
 */
final class ParquetExportWriter implements ExportWriter {
    private static final byte[] MAGIC = "PAR1".getBytes(US_ASCII);

    /** A row group waits in memory, compressed, since each column's pages lie together in the file. */
    private static final int GROUP_COMPRESSED_BYTES = 8 << 20;

    /** Most readers hold a whole row group. */
    private static final int GROUP_UNCOMPRESSED_BYTES = 64 << 20;

    private final ParquetTextColumn ids = new ParquetTextColumn("customer_id");

    /**
     * Typed columns would lose the spelling of a number, and whether a field is null or absent. It is not marked as JSON,
     * since DuckDB would then refuse the whole file for one document with half of a surrogate pair.
     */
    private final ParquetTextColumn documents = new ParquetTextColumn("data");

    /** A time may have nanoseconds, and Spark refuses a timestamp column of those. */
    private final ParquetTextColumn times = new ParquetTextColumn("updated_at");

    private final List<ParquetTextColumn> columns = List.of(ids, documents, times);
    private final List<RowGroup> groups = new ArrayList<>();
    private final OutputStream out;
    private long offset = MAGIC.length;
    private long groupRows;

    ParquetExportWriter(OutputStream out) throws IOException {
        this.out = out;
        out.write(MAGIC);
    }

    @Override
    public void write(Row row) throws IOException {
        ids.add(row.customerId().getBytes(UTF_8));
        documents.add(Json.bytes(row.data()));
        times.add(row.updatedAt().getBytes(UTF_8));
        groupRows++;
        long compressed = 0;
        long uncompressed = 0;
        for (ParquetTextColumn column : columns) {
            compressed += column.compressedBytes();
            uncompressed += column.uncompressedBytes();
        }
        if (compressed >= GROUP_COMPRESSED_BYTES || uncompressed >= GROUP_UNCOMPRESSED_BYTES) {
            endRowGroup();
        }
    }

    private void endRowGroup() throws IOException {
        long start = offset;
        long uncompressed = 0;
        List<ColumnChunk> chunks = new ArrayList<>();
        for (ParquetTextColumn column : columns) {
            ColumnChunk chunk = column.endRowGroup(out, offset);
            ColumnMetaData written = chunk.getMeta_data();
            offset += written.getTotal_compressed_size();
            uncompressed += written.getTotal_uncompressed_size();
            chunks.add(chunk);
        }
        groups.add(new RowGroup(chunks, uncompressed, groupRows)
                .setFile_offset(start)
                .setTotal_compressed_size(offset - start));
        groupRows = 0;
    }

    @Override
    public void finish() throws IOException {
        if (groupRows > 0) {
            endRowGroup();
        }
        List<SchemaElement> schema = new ArrayList<>();
        schema.add(new SchemaElement("row").setNum_children(columns.size()));
        columns.forEach(column -> schema.add(column.element()));
        long rows = groups.stream().mapToLong(RowGroup::getNum_rows).sum();
        ByteArrayOutputStream footer = new ByteArrayOutputStream();
        Util.writeFileMetaData(new FileMetaData(1, schema, rows, groups).setCreated_by("tiffin"), footer);
        footer.writeTo(out);
        BytesUtils.writeIntLittleEndian(out, footer.size());
        out.write(MAGIC);
    }
}
