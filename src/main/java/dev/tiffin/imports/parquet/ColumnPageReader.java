package dev.tiffin.imports.parquet;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.zip.CRC32;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.jspecify.annotations.Nullable;

/** The pages of one column in one row group. Each is read when the library asks for it, so memory holds only one. */
final class ColumnPageReader implements PageReader {
    private final ColumnChunkMetaData chunk;
    private final InputStream pages;
    private long valuesRead;

    /** The first header, if looking for a dictionary found a page of values. */
    private @Nullable PageHeader peeked;

    ColumnPageReader(ColumnChunkMetaData chunk, InputStream pages) {
        this.chunk = chunk;
        this.pages = pages;
    }

    @Override
    public long getTotalValueCount() {
        return chunk.getValueCount();
    }

    @Override
    public @Nullable DictionaryPage readDictionaryPage() {
        try {
            PageHeader header = Util.readPageHeader(pages);
            if (header.getType() != PageType.DICTIONARY_PAGE) {
                peeked = header;
                return null;
            }
            DictionaryPageHeader page = header.getDictionary_page_header();
            return new DictionaryPage(
                    unpack(body(header), header.getUncompressed_page_size()),
                    page.getNum_values(),
                    encoding(page.getEncoding()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public @Nullable DataPage readPage() {
        try {
            while (valuesRead < chunk.getValueCount()) {
                PageHeader header = peeked != null ? peeked : Util.readPageHeader(pages);
                peeked = null;
                byte[] body = body(header);
                DataPage page = switch (header.getType()) {
                    case DATA_PAGE -> version1(header, body);
                    case DATA_PAGE_V2 -> version2(header, body);
                    default -> null;
                };
                // The library would read a value from a page that has none.
                if (page != null && page.getValueCount() > 0) {
                    valuesRead += page.getValueCount();
                    return page;
                }
            }
            return null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private DataPage version1(PageHeader header, byte[] body) throws IOException {
        DataPageHeader page = header.getData_page_header();
        return new DataPageV1(
                unpack(body, header.getUncompressed_page_size()),
                page.getNum_values(),
                header.getUncompressed_page_size(),
                chunk.getStatistics(),
                encoding(page.getRepetition_level_encoding()),
                encoding(page.getDefinition_level_encoding()),
                encoding(page.getEncoding()));
    }

    /** Its levels come first, and are never compressed. */
    private DataPage version2(PageHeader header, byte[] body) throws IOException {
        DataPageHeaderV2 page = header.getData_page_header_v2();
        int repetitions = page.getRepetition_levels_byte_length();
        int levels = repetitions + page.getDefinition_levels_byte_length();
        byte[] values = Arrays.copyOfRange(body, levels, body.length);
        return DataPageV2.uncompressed(
                page.getNum_rows(),
                page.getNum_nulls(),
                page.getNum_values(),
                BytesInput.from(body, 0, repetitions),
                BytesInput.from(body, repetitions, levels - repetitions),
                encoding(page.getEncoding()),
                page.isIs_compressed()
                        ? unpack(values, header.getUncompressed_page_size() - levels)
                        : BytesInput.from(values),
                chunk.getStatistics());
    }

    private byte[] body(PageHeader header) throws IOException {
        byte[] body = pages.readNBytes(header.getCompressed_page_size());
        if (body.length < header.getCompressed_page_size()) {
            throw new EOFException("a page of " + chunk.getPath().toDotString() + " is cut short");
        }
        if (header.isSetCrc()) {
            CRC32 sum = new CRC32();
            sum.update(body);
            if ((int) sum.getValue() != header.getCrc()) {
                throw new IOException("a page of " + chunk.getPath().toDotString() + " fails its checksum");
            }
        }
        return body;
    }

    private BytesInput unpack(byte[] packed, int size) throws IOException {
        return BytesInput.from(PageCodecs.decompress(chunk.getCodec(), packed, size));
    }

    private static Encoding encoding(org.apache.parquet.format.Encoding stored) {
        return Encoding.valueOf(stored.name());
    }
}
