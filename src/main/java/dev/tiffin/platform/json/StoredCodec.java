package dev.tiffin.platform.json;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.function.Function;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** Turns one kind of value into its stored bytes, and back. {@link StoredFormat} makes those that refuse a newer format. */
public record StoredCodec<T>(Function<T, byte[]> encoder, Function<byte[], T> decoder) {
    /** Plain JSON with no check of its format, for a value that is short-lived or whose reader checks that itself. */
    public static <T> StoredCodec<T> unchecked(Class<T> type) {
        return new StoredCodec<>(Json::bytes, stored -> Json.read(stored, type));
    }

    /** The same bytes, compressed. */
    public StoredCodec<T> gzipped() {
        return new StoredCodec<>(encoder.andThen(StoredCodec::gzip), decoder.compose(StoredCodec::gunzip));
    }

    private static byte[] gzip(byte[] plain) {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(plain);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return packed.toByteArray();
    }

    private static byte[] gunzip(byte[] packed) {
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(packed))) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public byte[] encode(T value) {
        return encoder.apply(value);
    }

    public T decode(byte[] stored) {
        return decoder.apply(stored);
    }
}
