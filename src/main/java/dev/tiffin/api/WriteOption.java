package dev.tiffin.api;

/** A condition on a metadata write. */
public sealed interface WriteOption {

    /** Fails the write with 412 unless the document is at this version. */
    static WriteOption ifVersion(long version) {
        return new IfVersion(version);
    }

    /** Applies the write once, however often it is sent with this key. */
    static WriteOption idempotencyKey(String key) {
        return new IdempotencyKey(key);
    }

    record IfVersion(long version) implements WriteOption {}

    record IdempotencyKey(String key) implements WriteOption {}
}
