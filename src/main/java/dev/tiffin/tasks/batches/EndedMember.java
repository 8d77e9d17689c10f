package dev.tiffin.tasks.batches;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.List;

/**
 * A member and its outcome in 12 bytes: 93 bits of the SHA-256 of its id, and then the outcome's rank. Two ids of the
 * largest batch share those bits with a chance of about 1 in 10^15.
 */
public record EndedMember(long high, int low) {
    static final int BYTES = Long.BYTES + Integer.BYTES;
    static final int RANK_BITS = 0b111;

    public EndedMember {
        MemberOutcome.ofRank(low & RANK_BITS);
    }

    public static EndedMember of(String id, MemberOutcome outcome) {
        ByteBuffer digest = ByteBuffer.wrap(sha256(id));
        return new EndedMember(digest.getLong(), (digest.getInt() & ~RANK_BITS) | outcome.rank);
    }

    static byte[] sha256(String text) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    MemberOutcome outcome() {
        return MemberOutcome.ofRank(low & RANK_BITS);
    }

    static byte[] pack(List<EndedMember> members) {
        ByteBuffer bytes = ByteBuffer.allocate(members.size() * BYTES);
        members.forEach(member -> bytes.putLong(member.high).putInt(member.low));
        return bytes.array();
    }

    static List<EndedMember> unpack(byte[] packed) {
        if (packed.length % BYTES != 0) {
            throw new IllegalArgumentException("a list of members is cut short");
        }
        List<EndedMember> members = new ArrayList<>(packed.length / BYTES);
        for (ByteBuffer bytes = ByteBuffer.wrap(packed); bytes.hasRemaining(); ) {
            members.add(new EndedMember(bytes.getLong(), bytes.getInt()));
        }
        return members;
    }
}
