package dev.tiffin.tasks.batches;

import dev.tiffin.platform.json.StoredFormat;
import dev.tiffin.tasks.model.BinaryReader;
import dev.tiffin.tasks.model.BinaryWriter;
import java.util.List;

/**
 * The news that a member has ended.
 *
 * @param firstSubmittedAt tells a member of this batch from one of an earlier batch with the same id
 */
public record MemberEnd(String batch, EndedMember member, long firstSubmittedAt) {
    private static final StoredFormat FORMAT = new StoredFormat("the end of a batch's member", 1);

    /** All but the batch, which is the record's key. */
    public byte[] encode() {
        BinaryWriter out = new BinaryWriter();
        out.varint(FORMAT.version());
        out.varint(firstSubmittedAt);
        out.block(EndedMember.pack(List.of(member)));
        return out.bytes();
    }

    /** Throws a 503 for a later release's record, and an {@link IllegalArgumentException} for one that is no end. */
    public static MemberEnd decode(String batch, byte[] value) {
        BinaryReader in = new BinaryReader(value);
        FORMAT.refuseNewer(in.varintAsInt());
        long firstSubmittedAt = in.varintAsLong();
        List<EndedMember> members = EndedMember.unpack(in.block());
        if (members.size() != 1) {
            throw new IllegalArgumentException("it has " + members.size() + " members");
        }
        return new MemberEnd(batch, members.get(0), firstSubmittedAt);
    }
}
