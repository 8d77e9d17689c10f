package dev.tiffin.imports.parquet;

import dev.tiffin.imports.files.Compression;
import dev.tiffin.platform.json.Problems;
import io.airlift.compress.Decompressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** Decompresses a page. The library's own codecs are Hadoop's. */
final class PageCodecs {
    /** Neither Snappy nor LZ4 can shrink anything further, so a header that says so is damaged. */
    private static final long BEST_BLOCK_RATIO = 256;

    private PageCodecs() {}

    static byte[] decompress(CompressionCodecName codec, byte[] packed, int size) throws IOException {
        // A page of nulls may have no bytes at all, which no codec takes.
        byte[] page = packed.length == 0
                ? packed
                : switch (codec) {
                    case UNCOMPRESSED -> packed;
                    case SNAPPY -> block(new SnappyDecompressor(), packed, size);
                    case LZ4_RAW -> block(new Lz4Decompressor(), packed, size);
                    case LZ4 -> stream(Compression.HADOOP_LZ4, packed, size);
                    case GZIP -> stream(Compression.GZIP, packed, size);
                    case ZSTD -> stream(Compression.ZSTD, packed, size);
                    case BROTLI -> stream(Compression.BROTLI, packed, size);
                    case LZO ->
                        throw Problems.malformed("the Parquet file is compressed with LZO; export it with Snappy");
                };
        if (page.length != size) {
            throw new IOException("a page does not have the size that its header gives");
        }
        return page;
    }

    private static byte[] block(Decompressor codec, byte[] packed, int size) {
        byte[] page = new byte[(int) Math.min(size, packed.length * BEST_BLOCK_RATIO)];
        int length = codec.decompress(packed, 0, packed.length, page, 0, page.length);
        return length == page.length ? page : Arrays.copyOf(page, length);
    }

    /** It asks for a byte more than it expects, so that the codec reaches its checksum. */
    private static byte[] stream(Compression codec, byte[] packed, int size) throws IOException {
        try (InputStream page = codec.open(new ByteArrayInputStream(packed))) {
            return page.readNBytes(size + 1);
        }
    }
}
