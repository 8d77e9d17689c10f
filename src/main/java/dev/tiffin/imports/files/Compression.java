package dev.tiffin.imports.files;

import io.airlift.compress.lz4.Lz4HadoopStreams;
import io.airlift.compress.snappy.SnappyHadoopStreams;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.compressors.brotli.BrotliCompressorInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.deflate.DeflateCompressorInputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;
import org.apache.commons.compress.compressors.zstandard.ZstdCompressorInputStream;
import org.tukaani.xz.XZInputStream;

/** How a file, or a page of Parquet, is compressed. */
public enum Compression {
    NONE,
    GZIP,
    BZIP2,
    ZSTD,
    XZ,
    LZ4,
    BROTLI,
    DEFLATE,
    /** Hadoop's own framing, which Spark writes. */
    HADOOP_SNAPPY,
    HADOOP_LZ4;

    /** As many of a file's first bytes as {@link #of} needs. */
    public static final int SIGNATURE_BYTES = 10;

    private static final Pattern ENDING = Pattern.compile("(?i)\\.(gz|gzip|bz2|zst|zstd|xz|lz4|br|deflate|snappy)$");

    /** By the file's first bytes, or by its name for the kinds that have no signature. */
    public static Compression of(String name, byte[] start) {
        String hex = HexFormat.of().formatHex(start);
        if (hex.isEmpty()) {
            return NONE;
        } else if (hex.startsWith("1f8b")) {
            return GZIP;
        } else if (hex.matches("425a683[1-9](314159265359|177245385090).*")) {
            // "BZh" alone could start a row, so the first block's mark must follow.
            return BZIP2;
        } else if (hex.matches("(28b52ffd|5.2a4d18).*")) {
            return ZSTD;
        } else if (hex.startsWith("fd377a585a00")) {
            return XZ;
        } else if (hex.startsWith("04224d18")) {
            return LZ4;
        }
        return switch (name.substring(withoutEnding(name).length()).toLowerCase(Locale.ROOT)) {
            case ".br" -> BROTLI;
            case ".deflate" -> DEFLATE;
            case ".snappy" -> HADOOP_SNAPPY;
            case ".lz4" -> HADOOP_LZ4;
            default -> NONE;
        };
    }

    /** {@code a.csv} for {@code a.csv.gz}. */
    public static String withoutEnding(String name) {
        return ENDING.matcher(name).replaceFirst("");
    }

    /** Reads on through files that were joined, where the kind allows that. */
    public InputStream open(InputStream packed) throws IOException {
        return switch (this) {
            case NONE -> packed;
            case GZIP -> new GZIPInputStream(packed, 64 << 10);
            case BZIP2 -> new BZip2CompressorInputStream(packed, true);
            case ZSTD -> new ZstdCompressorInputStream(packed);
            case XZ -> new XZInputStream(packed);
            case LZ4 -> new FramedLZ4CompressorInputStream(packed, true);
            case BROTLI -> new BrotliCompressorInputStream(packed);
            case DEFLATE -> new DeflateCompressorInputStream(packed);
            case HADOOP_SNAPPY -> new SnappyHadoopStreams().createInputStream(packed);
            case HADOOP_LZ4 -> new Lz4HadoopStreams().createInputStream(packed);
        };
    }

    /** As messages call it. */
    public String word() {
        return name().toLowerCase(Locale.ROOT).replace("hadoop_", "");
    }
}
