package dev.tiffin.tools.export;

import io.airlift.compress.snappy.SnappyCompressor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.column.values.plain.PlainValuesWriter;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.apache.parquet.io.api.Binary;

/**
 * A Parquet column of texts, with the compressed pages of the row group that is being filled. It has no nulls and is not
 * nested, so its pages hold only values. One thread uses it.
 */
final class ParquetTextColumn {
    private static final int PAGE_BYTES = 512 << 10;

    private final SchemaElement element;
    private final SnappyCompressor snappy = new SnappyCompressor();
    private final ValuesWriter openPage = new PlainValuesWriter(4096, PAGE_BYTES, new HeapByteBufferAllocator());
    private int openPageValues;

    // Of the row group's finished pages, with their headers.
    private final List<byte[]> pages = new ArrayList<>();
    private long values;
    private long compressedBytes;
    private long uncompressedBytes;

    ParquetTextColumn(String name) {
        element = new SchemaElement(name)
                .setType(Type.BYTE_ARRAY)
                .setRepetition_type(FieldRepetitionType.REQUIRED)
                .setLogicalType(LogicalType.STRING(new StringType()))
                .setConverted_type(ConvertedType.UTF8);
    }

    SchemaElement element() {
        return element;
    }

    long compressedBytes() {
        return compressedBytes;
    }

    long uncompressedBytes() {
        return uncompressedBytes;
    }

    void add(byte[] utf8) throws IOException {
        openPage.writeBytes(Binary.fromConstantByteArray(utf8));
        openPageValues++;
        if (openPage.getBufferedSize() >= PAGE_BYTES) {
            endPage();
        }
    }

    /** Writes the row group's pages, which start at this offset of the file, and returns what the footer says of them. */
    ColumnChunk endRowGroup(OutputStream out, long offset) throws IOException {
        if (openPageValues > 0) {
            endPage();
        }
        for (byte[] page : pages) {
            out.write(page);
        }
        ColumnMetaData written = new ColumnMetaData(
                Type.BYTE_ARRAY,
                List.of(Encoding.PLAIN, Encoding.RLE),
                List.of(element.getName()),
                CompressionCodec.SNAPPY,
                values,
                uncompressedBytes,
                compressedBytes,
                offset);
        pages.clear();
        values = 0;
        compressedBytes = 0;
        uncompressedBytes = 0;
        // The format has given up this offset, and asks for 0.
        return new ColumnChunk(0).setMeta_data(written);
    }

    private void endPage() throws IOException {
        ByteArrayOutputStream plain = new ByteArrayOutputStream((int) openPage.getBufferedSize());
        openPage.getBytes().writeAllTo(plain);
        byte[] body = compress(plain.toByteArray());
        CRC32 checksum = new CRC32();
        checksum.update(body);
        ByteArrayOutputStream header = new ByteArrayOutputStream();
        Util.writePageHeader(
                new PageHeader(PageType.DATA_PAGE, plain.size(), body.length)
                        .setCrc((int) checksum.getValue())
                        .setData_page_header(
                                new DataPageHeader(openPageValues, Encoding.PLAIN, Encoding.RLE, Encoding.RLE)),
                header);
        pages.add(header.toByteArray());
        pages.add(body);
        values += openPageValues;
        compressedBytes += header.size() + body.length;
        uncompressedBytes += header.size() + plain.size();
        openPage.reset();
        openPageValues = 0;
    }

    private byte[] compress(byte[] plain) {
        byte[] packed = new byte[snappy.maxCompressedLength(plain.length)];
        return Arrays.copyOf(packed, snappy.compress(plain, 0, plain.length, packed, 0, packed.length));
    }
}
