package dev.tiffin.tasks.caps;

import static java.util.Objects.requireNonNullElse;

import dev.tiffin.tasks.model.BinaryReader;
import dev.tiffin.tasks.model.BinaryWriter;
import java.util.ArrayList;
import java.util.List;

/** The bytes of an {@link OwnerRecord}, which docs/formats.md describes. */
public final class OwnerRecordCodec {
    private static final int ACTIVE = 1;
    private static final int RELEASED = 2;

    private OwnerRecordCodec() {}

    public static byte[] encode(OwnerRecord record) {
        BinaryWriter out = new BinaryWriter();
        out.varint(record.term());
        if (record instanceof OwnerRecord.Active active) {
            out.varint(ACTIVE);
            out.varint(active.starts().size());
            for (GroupStart start : active.starts()) {
                out.fixedLong(start.group());
                out.varint(start.at());
            }
        } else if (record instanceof OwnerRecord.Released released) {
            out.varint(RELEASED);
            out.varint(released.notBefore());
            out.varint(released.slots().size());
            for (HeldSlot slot : released.slots()) {
                out.text(slot.name());
                out.text(requireNonNullElse(slot.group(), ""));
                out.varint(slot.until());
            }
        }
        return out.bytes();
    }

    /** One that is damaged, or of a later release's kind, says only that its owner was active, which is the safe guess. */
    public static OwnerRecord decode(byte[] bytes) {
        BinaryReader in = new BinaryReader(bytes);
        long term = 0;
        try {
            term = in.varintAsLong();
            return switch (in.varintAsInt()) {
                case ACTIVE -> new OwnerRecord.Active(term, starts(in));
                case RELEASED -> new OwnerRecord.Released(term, in.varintAsLong(), slots(in));
                default -> new OwnerRecord.Active(term, List.of());
            };
        } catch (IllegalArgumentException damaged) {
            return new OwnerRecord.Active(term, List.of());
        }
    }

    private static List<GroupStart> starts(BinaryReader in) {
        List<GroupStart> starts = new ArrayList<>();
        for (int left = in.varintAsInt(); left > 0; left--) {
            starts.add(new GroupStart(in.fixedLong(), in.varintAsLong()));
        }
        return starts;
    }

    private static List<HeldSlot> slots(BinaryReader in) {
        List<HeldSlot> slots = new ArrayList<>();
        for (int left = in.varintAsInt(); left > 0; left--) {
            String name = in.text();
            String group = in.text();
            slots.add(new HeldSlot(name, group.isEmpty() ? null : group, in.varintAsLong()));
        }
        return slots;
    }
}
