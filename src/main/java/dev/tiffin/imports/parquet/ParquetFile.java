package dev.tiffin.imports.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.tiffin.api.TiffinException;
import dev.tiffin.imports.files.ByteRanges;
import dev.tiffin.platform.json.Problems;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.slf4j.LoggerFactory;

/**
 * The records of one Parquet file. Apache's library decodes the footer and the values. Its ParquetFileReader is not used,
 * since that needs Hadoop and holds a whole row group in memory.
 */
public final class ParquetFile {
    static {
        // Parts are opened side by side, and SLF4J warns if a second thread logs while the first starts it.
        LoggerFactory.getILoggerFactory();
    }

    private static final String MAGIC = "PAR1";
    private static final String ENCRYPTED_MAGIC = "PARE";

    /** The footer's length, and the magic. */
    private static final int TAIL_BYTES = 8;

    /** A row group this small is fetched at once, since S3 would take a request for each of its columns. */
    private static final int SMALL_GROUP_BYTES = 4 << 20;

    private final ByteRanges bytes;
    private final ParquetMetadata footer;

    /** Fails with a 400 unless the file is whole. */
    public ParquetFile(ByteRanges bytes) {
        this.bytes = bytes;
        this.footer = decode(this::readFooter);
    }

    /** The magic alone could start a row of CSV, so the first byte of a page's header or the footer must follow. */
    public static boolean isParquet(byte[] start) {
        return new String(start, ISO_8859_1).startsWith(MAGIC + (char) 0x15);
    }

    public boolean isEmpty() {
        return footer.getBlocks().stream().allMatch(group -> group.getRowCount() == 0);
    }

    public List<ParquetColumn> columns() {
        return footer.getFileMetaData().getSchema().getFields().stream()
                .map(ParquetColumn::new)
                .toList();
    }

    /** Gives each row, with only these columns read. A column that has no JSON form, or a damaged page, is a 400. */
    public void read(List<ParquetColumn> columns, Consumer<ParquetRow> each) {
        List<Type> types = columns.stream().map(ParquetColumn::type).toList();
        MessageType wanted = new MessageType("row", types);
        RecordConverter converter = decode(() -> new RecordConverter(wanted));
        for (BlockMetaData group : footer.getBlocks()) {
            if (group.getRowCount() == 0) {
                continue;
            }
            RecordReader<Group> records =
                    decode(() -> new ColumnIOFactory(footer.getFileMetaData().getCreatedBy())
                            .getColumnIO(wanted)
                            .getRecordReader(new RowGroup(group), new GroupRecordConverter(wanted)));
            for (long row = 0; row < group.getRowCount(); row++) {
                each.accept(decode(() -> converter.convert(records.read())));
            }
        }
    }

    private ParquetMetadata readFooter() throws IOException {
        String first = new String(bytes.start(MAGIC.length()), ISO_8859_1);
        if (!first.equals(MAGIC) && !first.equals(ENCRYPTED_MAGIC)) {
            throw Problems.malformed(bytes.size() == 0 ? "the Parquet file has no bytes" : "the file is not Parquet");
        }
        long end = bytes.size() - TAIL_BYTES;
        byte[] tail = end < MAGIC.length() ? new byte[TAIL_BYTES] : bytes.read(end, TAIL_BYTES);
        String magic = new String(tail, Integer.BYTES, MAGIC.length(), ISO_8859_1);
        if (magic.equals(ENCRYPTED_MAGIC)) {
            throw Problems.malformed("the Parquet file is encrypted; export it without Parquet's encryption");
        }
        int length = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN).getInt();
        if (!magic.equals(MAGIC) || length <= 0 || length > end - MAGIC.length()) {
            throw Problems.malformed("the Parquet file has no footer, so it is cut short or still being written");
        }
        ParquetMetadata read = new ParquetMetadataConverter()
                .readParquetMetadata(bytes.stream(end - length, length), ParquetMetadataConverter.NO_FILTER);
        requireOneFile(read, end - length);
        return read;
    }

    /** Files that were joined with cat have the last one's footer, which could pass for the first one's. */
    private void requireOneFile(ParquetMetadata read, long footerStart) throws IOException {
        long dataEnd = read.getBlocks().stream()
                .flatMap(group -> group.getColumns().stream())
                .mapToLong(ParquetFile::endOf)
                .max()
                .orElse(MAGIC.length());
        if (dataEnd > footerStart) {
            throw new IOException("a column lies outside the file");
        }
        // What lies between is otherwise only indexes and filters.
        InputStream between = bytes.stream(dataEnd, footerStart - dataEnd);
        long seam = ByteBuffer.wrap((MAGIC + MAGIC).getBytes(ISO_8859_1)).getLong();
        long last = 0;
        for (int next = between.read(); next >= 0; next = between.read()) {
            last = last << Byte.SIZE | next;
            if (last == seam) {
                throw Problems.malformed("several Parquet files were joined into this one; name each, or their folder");
            }
        }
    }

    private static long endOf(ColumnChunkMetaData chunk) {
        return chunk.getStartingPos() + chunk.getTotalSize();
    }

    /** The library reports damage with many kinds of exception, and wraps ours in its own. */
    private static <T> T decode(Callable<T> step) {
        try {
            return step.call();
        } catch (Exception e) {
            TiffinException known = ExceptionUtils.throwableOfType(e, TiffinException.class);
            throw known != null
                    ? known
                    : Problems.malformed(
                            "the Parquet file is damaged: " + Problems.describe(ExceptionUtils.getRootCause(e)));
        }
    }

    private final class RowGroup implements PageReadStore {
        private final long rows;
        private final Map<ColumnPath, ColumnChunkMetaData> chunks = new HashMap<>();
        private final long start;

        /** Empty unless the group is small. */
        private final byte[] whole;

        RowGroup(BlockMetaData group) {
            rows = group.getRowCount();
            group.getColumns().forEach(chunk -> chunks.put(chunk.getPath(), chunk));
            start = chunks.values().stream()
                    .mapToLong(ColumnChunkMetaData::getStartingPos)
                    .min()
                    .orElseThrow();
            long length =
                    chunks.values().stream().mapToLong(ParquetFile::endOf).max().orElseThrow() - start;
            whole = length > 0 && length <= SMALL_GROUP_BYTES ? bytes.read(start, (int) length) : new byte[0];
        }

        @Override
        public long getRowCount() {
            return rows;
        }

        @Override
        public PageReader getPageReader(ColumnDescriptor column) {
            ColumnChunkMetaData chunk =
                    requireNonNull(chunks.get(ColumnPath.get(column.getPath())), "a row group lacks a column");
            InputStream pages = whole.length == 0
                    ? bytes.stream(chunk.getStartingPos(), chunk.getTotalSize())
                    : new ByteArrayInputStream(
                            whole, (int) (chunk.getStartingPos() - start), (int) chunk.getTotalSize());
            return new ColumnPageReader(chunk, pages);
        }
    }
}
