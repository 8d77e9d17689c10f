package dev.tiffin.imports.model;

import dev.tiffin.documents.model.DocumentKey;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One stretch of a snapshot's scan. Page {@code n} counts as block {@code n} of the job's deletes.
 *
 * @param customers those of its documents that the job didn't name, at most a block's rows
 * @param last where the next page starts, or null at the end of the scan
 * @param documents on this page and all before it
 * @param absent likewise
 */
public record AbsentPage(List<String> customers, @Nullable DocumentKey last, long documents, long absent) {
    public SortedMap<Long, DocumentKey> rows(long page, String namespace) {
        SortedMap<Long, DocumentKey> rows = new TreeMap<>();
        customers.forEach(
                id -> rows.put(RowResultBlock.firstRowOf(page) + rows.size(), new DocumentKey(id, namespace)));
        return rows;
    }
}
