package dev.tiffin.tasks.caps;

import java.util.List;

/** What a queue's one owner writes for the next. */
public sealed interface OwnerRecord {
    /** A term is one node's spell as the owner. Later ones have higher numbers. */
    long term();

    /** The owner may be running tasks. It writes one before its first, and one before each start under a slow rate. */
    record Active(long term, List<GroupStart> starts) implements OwnerRecord {}

    /** The owner runs nothing more. The next one starts nothing before {@code notBefore}, and leaves it these slots. */
    record Released(long term, long notBefore, List<HeldSlot> slots) implements OwnerRecord {}
}
