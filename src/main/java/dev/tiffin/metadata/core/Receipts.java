package dev.tiffin.metadata.core;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The answers to a document's recent keyed writes, oldest first. */
public record Receipts(List<Receipt> all) {
    static final Receipts NONE = new Receipts(List.of());
    static final Duration LIFE = Duration.ofHours(24);
    static final int MAX = 1000;

    /** Key and request are digests, so that a receipt has a fixed size and holds nothing of the customer's. */
    record Receipt(long key, long request, long version, Instant updatedAt, long issuedMillis) {
        boolean holds(Instant now) {
            return now.toEpochMilli() - issuedMillis < LIFE.toMillis();
        }
    }

    Optional<Receipt> find(long key, Instant now) {
        return all.stream()
                .filter(receipt -> receipt.key() == key && receipt.holds(now))
                .findAny();
    }

    Receipts pruned(Instant now) {
        return new Receipts(
                all.stream().dropWhile(receipt -> !receipt.holds(now)).toList());
    }

    Receipts with(Receipt receipt) {
        return new Receipts(Stream.concat(all.stream().skip(all.size() < MAX ? 0 : 1), Stream.of(receipt))
                .toList());
    }
}
