package dev.tiffin.metadata.namespaces.core;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where each object of a schema lies in it. */
final class Outline {
    private record Place(@Nullable Place parent, String name) {
        String pointer() {
            return parent == null ? "" : Values.child(parent.pointer(), name);
        }
    }

    private final IdentityHashMap<JsonNode, Place> places = new IdentityHashMap<>();
    private final List<JsonNode> objects = new ArrayList<>();

    Outline(JsonNode schema) {
        visit(schema, new Place(null, ""));
    }

    private void visit(JsonNode node, Place place) {
        if (node.isObject()) {
            places.put(node, place);
            objects.add(node);
            node.forEachEntry((name, child) -> visit(child, new Place(place, name)));
        } else {
            for (int i = 0; i < node.size(); i++) {
                visit(node.get(i), new Place(place, Integer.toString(i)));
            }
        }
    }

    /** In the order in which they were written. */
    List<JsonNode> objects() {
        return objects;
    }

    boolean holds(JsonNode object) {
        return places.containsKey(object);
    }

    /** The root's pointer, for an object of the meta-schema. */
    String pointer(JsonNode object) {
        Place place = places.get(object);
        return place == null ? "" : place.pointer();
    }
}
