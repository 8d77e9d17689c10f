package dev.tiffin.documents.model;

import static java.util.Objects.requireNonNullElse;

import dev.tiffin.documents.model.IdempotencyReceipts.Receipt;
import dev.tiffin.documents.model.RecentWriteIds.WriteId;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The part of an item that only writers need, packed: at most 63 KB, so that it fits in DynamoDB's 400 KB beside the
 * largest document allowed.
 */
public record PackedWriteHistory(
        WriteStamp changed,
        WriteStamp latest,
        @Nullable Instant announcedExpiry,
        IdempotencyReceipts receipts,
        RecentWriteIds writeIds,
        DocumentProvenance provenance) {
    public static byte[] pack(StoredDocument item) {
        DocumentState state = item.state();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            write(out, state.changed());
            write(out, state.latest());
            writeOptional(out, state.announcedExpiry());
            out.writeShort(state.receipts().all().size());
            for (Receipt receipt : state.receipts().all()) {
                out.writeLong(receipt.key());
                out.writeLong(receipt.request());
                out.writeLong(receipt.version());
                write(out, receipt.updatedAt());
                out.writeLong(receipt.issuedMillis());
            }
            out.writeLong(item.writeIds().writes());
            out.writeShort(item.writeIds().ids().size());
            for (WriteId writeId : item.writeIds().ids()) {
                out.writeLong(writeId.id());
                out.writeLong(writeId.millis());
            }
            if (!state.provenance().equals(DocumentProvenance.NONE)) {
                write(out, state.provenance());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    public static PackedWriteHistory unpack(byte[] packed) {
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(packed))) {
            WriteStamp changed = stamp(in);
            WriteStamp latest = stamp(in);
            Instant announced = optionalInstant(in);
            List<Receipt> receipts = new ArrayList<>();
            for (int left = in.readShort(); left > 0; left--) {
                receipts.add(new Receipt(in.readLong(), in.readLong(), in.readLong(), instant(in), in.readLong()));
            }
            long writes = in.readLong();
            List<WriteId> writeIds = new ArrayList<>();
            for (int left = in.readShort(); left > 0; left--) {
                writeIds.add(new WriteId(in.readLong(), in.readLong()));
            }
            RecentWriteIds recent = new RecentWriteIds(writes, writeIds);
            // The first release ends here, and drops the rest when it writes.
            DocumentProvenance provenance = in.available() > 0 ? provenance(in) : DocumentProvenance.NONE;
            return new PackedWriteHistory(
                    changed, latest, announced, new IdempotencyReceipts(receipts), recent, provenance);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Joins this to the attributes that are stored apart, because reads and scans need them. */
    public DocumentState toState(
            long incarnation, long version, int schema, byte @Nullable [] json, @Nullable Instant end, boolean erased) {
        return new DocumentState(
                incarnation,
                version,
                schema,
                json,
                end,
                erased,
                changed,
                latest,
                announcedExpiry,
                receipts,
                provenance);
    }

    private static void write(DataOutputStream out, DocumentProvenance provenance) throws IOException {
        out.writeUTF(provenance.author().by());
        out.writeUTF(provenance.author().job());
        out.writeLong(provenance.erasedBelow());
        out.writeBoolean(provenance.stampBeforeImport() != null);
        if (provenance.stampBeforeImport() != null) {
            write(out, provenance.stampBeforeImport());
        }
        DocumentProvenance.ImportOrigin origin = provenance.origin();
        out.writeBoolean(origin != null);
        if (origin != null) {
            out.writeUTF(origin.job());
            out.writeLong(requireNonNullElse(origin.replacedVersion(), -1L));
            writeOptional(out, origin.replacedExpiry());
        }
    }

    private static DocumentProvenance provenance(DataInputStream in) throws IOException {
        return new DocumentProvenance(
                new DocumentAuthor(in.readUTF(), in.readUTF()),
                in.readLong(),
                in.readBoolean() ? stamp(in) : null,
                in.readBoolean() ? origin(in) : null);
    }

    private static DocumentProvenance.ImportOrigin origin(DataInputStream in) throws IOException {
        String job = in.readUTF();
        long replaced = in.readLong();
        return new DocumentProvenance.ImportOrigin(job, replaced < 0 ? null : replaced, optionalInstant(in));
    }

    private static void write(DataOutputStream out, WriteStamp stamp) throws IOException {
        write(out, stamp.at());
        out.writeUTF(stamp.job());
        out.writeLong(stamp.row());
    }

    private static WriteStamp stamp(DataInputStream in) throws IOException {
        return new WriteStamp(instant(in), in.readUTF(), in.readLong());
    }

    static void writeOptional(DataOutputStream out, @Nullable Instant instant) throws IOException {
        out.writeBoolean(instant != null);
        if (instant != null) {
            write(out, instant);
        }
    }

    static @Nullable Instant optionalInstant(DataInputStream in) throws IOException {
        return in.readBoolean() ? instant(in) : null;
    }

    private static void write(DataOutputStream out, Instant instant) throws IOException {
        out.writeLong(instant.getEpochSecond());
        out.writeInt(instant.getNano());
    }

    private static Instant instant(DataInputStream in) throws IOException {
        return Instant.ofEpochSecond(in.readLong(), in.readInt());
    }
}
