package dev.tiffin.imports.model;

import com.fasterxml.jackson.annotation.JsonFormat;
import dev.tiffin.documents.model.DocumentKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The documents that a block's rows name. It is stored before they are written, so that an undo finds every write.
 *
 * @param keys one for each row, or null until a worker has seen it
 */
public record RowKeys(long block, List<@Nullable Key> keys) {
    /** An invalid row has no namespace, and may have no customer. */
    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    public record Key(@Nullable String customerId, @Nullable String namespace, boolean deletes) {}

    public static RowKeys none(long block) {
        return new RowKeys(block, Collections.nCopies(RowResultBlock.ROWS, null));
    }

    public RowKeys with(Map<Long, ImportRow> rows) {
        List<@Nullable Key> more = new ArrayList<>(keys);
        rows.forEach((number, row) -> more.set(
                RowResultBlock.indexOf(number),
                row instanceof ImportRow.Change change
                        ? new Key(row.customerId(), change.namespace(), change.data() == null)
                        : new Key(row.customerId(), null, false)));
        return new RowKeys(block, more);
    }

    /** By row number. */
    public void forEach(BiConsumer<Long, Key> visitor) {
        for (int i = 0; i < keys.size(); i++) {
            Key key = keys.get(i);
            if (key != null) {
                visitor.accept(RowResultBlock.firstRowOf(block) + i, key);
            }
        }
    }

    /** Those of the valid rows. */
    public SortedMap<Long, DocumentKey> documents() {
        SortedMap<Long, DocumentKey> documents = new TreeMap<>();
        forEach((row, key) -> {
            if (key.customerId != null && key.namespace != null) {
                documents.put(row, new DocumentKey(key.customerId, key.namespace));
            }
        });
        return documents;
    }
}
