package dev.tiffin.faults;

import dev.tiffin.faults.HistoryEvent.ExportRow;
import dev.tiffin.faults.HistoryEvent.StoredDocument;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;

/** Makes up one namespace's exports, each from what is stored. Like a warehouse, it drops the erased customers. */
final class ExportSource {
    /** Every document has this field, unless its export is spoiled. */
    static final String NOTE = "note";

    /** A usual export stays well below this share, and one that is shrunk or spoiled is well above it. */
    static final double GUARD_SHARE = 0.25;

    private static final int CUSTOMERS = 24;
    private static final int FEWEST_ABSENT = 3;
    private static final int FEWEST_NEW = 2;
    private static final int REJECTED = 2;

    enum Shape {
        USUAL,
        /** Half of the customers are missing. */
        SHRUNK,
        /** Most rows lack {@link #NOTE}. */
        SPOILED
    }

    private final String namespace;
    private final Random random;
    private final List<String> customers = new ArrayList<>();
    private final Set<String> erased = new HashSet<>();
    private long lastValue;

    ExportSource(String namespace, Random random) {
        this.namespace = namespace;
        this.random = random;
    }

    /** All that there have been. */
    List<String> customers() {
        return List.copyOf(customers);
    }

    /** In a random order. */
    List<String> customersNotErased() {
        List<String> left = new ArrayList<>(customers);
        left.removeAll(erased);
        Collections.shuffle(left, random);
        return left;
    }

    void erase(String customer) {
        erased.add(customer);
    }

    /** No two are equal, so a stored one shows who wrote it. */
    String newDocument() {
        return "{\"n\":%d,\"%s\":true}".formatted(++lastValue, NOTE);
    }

    List<ExportRow> export(Shape shape, Map<String, StoredDocument> stored) {
        Map<Boolean, List<String>> byPresence =
                customersNotErased().stream().collect(Collectors.partitioningBy(stored::containsKey));
        List<String> present = byPresence.get(true);
        int absent = Math.max(FEWEST_ABSENT, present.size() / (shape == Shape.SHRUNK ? 2 : 8));
        List<ExportRow> rows = new ArrayList<>();
        for (String customer : present.stream().skip(absent).toList()) {
            rows.add(new ExportRow(
                    customer,
                    nextDocument(shape, rows.size(), stored.get(customer).data())));
        }
        // Deleted customers come back first, so rows also meet tombstones.
        Iterator<String> deleted = byPresence.get(false).iterator();
        for (int wanted = Math.max(FEWEST_NEW, CUSTOMERS - rows.size()); wanted > 0; wanted--) {
            rows.add(new ExportRow(deleted.hasNext() ? deleted.next() : newCustomer(), newDocument()));
        }
        Collections.shuffle(rows, random);
        return rows;
    }

    private String nextDocument(Shape shape, int index, String stored) {
        if (index < REJECTED) {
            return ExportRow.INVALID;
        }
        if (shape == Shape.SPOILED) {
            return index % 4 == 0 ? stored : "{\"n\":" + ++lastValue + "}";
        }
        return index % 3 == 0 ? newDocument() : stored;
    }

    private String newCustomer() {
        String customer = namespace + "-" + customers.size();
        customers.add(customer);
        return customer;
    }
}
