package dev.tiffin.metadata.imports.files;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.wire.Problems;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A CSV column that belongs to the document.
 *
 * @param path the property that it fills, after those of the objects that hold it
 */
record Column(int index, String name, List<String> path, Shape shape) {
    /** A dotted name, as pandas' json_normalize writes, reaches into an object if the schema has one of that name. */
    static Column of(int index, String name, Shape document) {
        List<String> path = new ArrayList<>();
        Shape shape = document;
        String rest = name;
        while (Header.match(rest, shape.properties()).isEmpty() && rest.contains(".")) {
            Optional<String> outer = Header.match(rest.substring(0, rest.indexOf('.')), shape.properties());
            if (outer.isEmpty() || !shape.property(outer.get()).allows("object")) {
                break;
            }
            path.add(outer.get());
            shape = shape.property(outer.get());
            rest = rest.substring(rest.indexOf('.') + 1);
        }
        String property = Header.match(rest, shape.properties()).orElse(rest);
        path.add(property);
        return new Column(index, name, List.copyOf(path), shape.property(property));
    }

    /** Refuses columns of which one would overwrite another. */
    static void requireDistinct(List<Column> columns) {
        Map<List<String>, Column> byPath = new HashMap<>();
        columns.forEach(column -> byPath.put(column.path, column));
        for (Column column : columns) {
            for (int depth = 1; depth <= column.path.size(); depth++) {
                Column other = byPath.get(column.path.subList(0, depth));
                if (other != null && other.index != column.index) {
                    throw Problems.malformed("the columns " + Problems.quote(column.name) + " and "
                            + Problems.quote(other.name) + " are the same field; rename or remove one");
                }
            }
        }
    }

    void put(ObjectNode document, JsonNode value) {
        ObjectNode holder = document;
        for (String outer : path.subList(0, path.size() - 1)) {
            holder = holder.withObjectProperty(outer);
        }
        holder.set(path.get(path.size() - 1), value);
    }
}
