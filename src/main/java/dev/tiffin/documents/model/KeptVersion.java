package dev.tiffin.documents.model;

import static java.util.Objects.requireNonNullElse;

import dev.tiffin.platform.json.StoredFormat;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** A version of a document that a write replaces, and how long history keeps it. */
public record KeptVersion(DocumentState state, Instant until) {
    private static final StoredFormat FORMAT = new StoredFormat("the document's history", 1);

    /** Empty if there is nothing to keep. A version never outlives its own expiry, or the namespace's {@code ttl}. */
    static Optional<KeptVersion> of(DocumentState replaced, Duration time, Namespace namespace, Instant now) {
        Instant until = Stream.of(now.plus(time), replaced.expires(), DocumentState.expiry(namespace, now))
                .filter(Objects::nonNull)
                .min(Comparator.naturalOrder())
                .orElseThrow();
        boolean unknown = replaced.version() == 0 && replaced.latest().equals(WriteStamp.NEVER);
        return unknown || !until.isAfter(now)
                ? Optional.empty()
                : Optional.of(new KeptVersion(replaced.with(IdempotencyReceipts.NONE), until));
    }

    public byte[] encode() {
        byte[] packed = PackedWriteHistory.pack(new StoredDocument("", "", state, RecentWriteIds.NONE));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeByte(FORMAT.version());
            out.writeLong(state.incarnation());
            out.writeLong(state.version());
            out.writeInt(state.schemaVersion());
            PackedWriteHistory.writeOptional(out, state.expires());
            out.writeBoolean(state.erased());
            out.writeShort(packed.length);
            out.write(packed);
            out.write(requireNonNullElse(state.document(), new byte[0]));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    public static DocumentState decode(byte[] stored) {
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(stored))) {
            FORMAT.refuseNewer(in.readUnsignedByte());
            long incarnation = in.readLong();
            long version = in.readLong();
            int schema = in.readInt();
            Instant expires = PackedWriteHistory.optionalInstant(in);
            boolean erased = in.readBoolean();
            PackedWriteHistory history = PackedWriteHistory.unpack(in.readNBytes(in.readUnsignedShort()));
            byte[] document = in.readAllBytes();
            return history.toState(
                    incarnation, version, schema, document.length == 0 ? null : document, expires, erased);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
