package dev.tiffin.metadata.namespaces.core;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.NullNode;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** How far a shape's values of one kind reach. */
record Extent(Shape shape, Kind kind) {
    private static final int MAX_LISTED_INTEGERS = 64;

    /** How deep to look for a required property that nothing can satisfy, as in a tagged union. */
    private static final int DEPTH = 2;

    /** The shape, less the kinds of which it surely has no value. */
    static Shape trimmed(Shape shape) {
        return shape.only(kind -> !new Extent(shape, kind).isEmpty(DEPTH));
    }

    private boolean isEmpty(int depth) {
        Optional<Stream<JsonNode>> listed = candidates();
        if (listed.isPresent()) {
            return listed.get().noneMatch(shape::takes);
        }
        if (kind == Kind.FRACTION && shape.each("multipleOf").anyMatch(step -> Kind.of(step) == Kind.INTEGER)) {
            return true;
        }
        return range().isEmpty() || (kind == Kind.OBJECT && depth > 0 && lacksRequired(depth - 1));
    }

    private boolean lacksRequired(int depth) {
        Members members = new Members(shape);
        return members.required().stream()
                .map(members::property)
                .anyMatch(value -> value.kinds().stream().allMatch(each -> new Extent(value, each).isEmpty(depth)));
    }

    /** All the values, if they are few enough to list. */
    Optional<List<JsonNode>> values() {
        return candidates().map(candidates -> candidates.filter(shape::takes).toList());
    }

    private Optional<Stream<JsonNode>> candidates() {
        Optional<Stream<JsonNode>> declared = shape.each("const")
                .findFirst()
                .map(Stream::of)
                .or(() -> shape.each("enum").findFirst().map(JsonNode::valueStream));
        if (declared.isPresent()) {
            return declared.map(values -> values.filter(value -> {
                Budget.current().spend(1);
                return Kind.of(value) == kind;
            }));
        }
        return switch (kind) {
            case NULL -> Optional.of(Stream.of(NullNode.instance));
            case BOOLEAN -> Optional.of(Stream.of(BooleanNode.TRUE, BooleanNode.FALSE));
            case INTEGER ->
                range().integers(MAX_LISTED_INTEGERS).map(all -> all.stream().map(DecimalNode::new));
            default -> Optional.empty();
        };
    }

    /** Of a number, or of the size of a string, array or object. */
    Range range() {
        Range range = kind.isNumber() ? Range.ALL : Range.ALL.atLeast(0);
        for (String keyword : kind.limits()) {
            for (JsonNode limit : shape.each(keyword).toList()) {
                range = range.limited(keyword, limit.decimalValue());
            }
        }
        Members members = new Members(shape);
        return switch (kind) {
            case INTEGER -> range.whole();
            case ARRAY -> members.mostItems().map(range::atMost).orElse(range);
            case OBJECT ->
                members.onlyNames()
                        .map(Set::size)
                        .map(range::atMost)
                        .orElse(range)
                        .atLeast(members.required().size());
            default -> range;
        };
    }
}
