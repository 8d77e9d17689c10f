package dev.tiffin.imports.parquet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Turns the records of one schema into JSON: structs and maps into objects, and lists into arrays. One thread uses it. */
final class RecordConverter {
    /** Reads one occurrence of a group's field. */
    interface ValueReader {
        JsonNode read(Group holder, int field, int occurrence);
    }

    private final Function<Group, ObjectNode> record;

    // Of the record that is being converted.
    private @Nullable String fault;
    private Set<JsonNode> decimals = new HashSet<>();

    /** Fails with a 400 if a column has no JSON form. */
    RecordConverter(MessageType schema) {
        record = struct(schema, "");
    }

    ParquetRow convert(Group group) {
        fault = null;
        decimals = new HashSet<>();
        ObjectNode fields = record.apply(group);
        return new ParquetRow(fields, fault, decimals);
    }

    /** A column can't be absent from one row, so a null is how Parquet leaves a field out. */
    private Function<Group, ObjectNode> struct(GroupType type, String prefix) {
        Set<String> names = new HashSet<>();
        for (Type field : type.getFields()) {
            if (!names.add(field.getName())) {
                throw Problems.malformed("the file has the column " + Problems.quote(prefix + field.getName())
                        + " twice; rename or remove one");
            }
        }
        List<Function<Group, @Nullable JsonNode>> fields = IntStream.range(0, type.getFieldCount())
                .mapToObj(index -> field(type, index, prefix + type.getFieldName(index)))
                .toList();
        return group -> {
            ObjectNode object = Json.object();
            for (int index = 0; index < fields.size(); index++) {
                JsonNode value = fields.get(index).apply(group);
                if (value != null) {
                    object.set(type.getFieldName(index), value);
                }
            }
            return object;
        };
    }

    /** The function gives null for a null. */
    private Function<Group, @Nullable JsonNode> field(GroupType holder, int index, String name) {
        Type type = holder.getType(index);
        ValueReader value = value(type, name);
        if (type.isRepetition(Type.Repetition.REPEATED)) {
            return group -> array(group, index, value);
        }
        return group -> group.getFieldRepetitionCount(index) == 0 ? null : value.read(group, index, 0);
    }

    private ValueReader value(Type type, String name) {
        if (type.isPrimitive()) {
            ValueReader reader = ParquetScalars.reader(type.asPrimitiveType(), name);
            boolean decimal = type.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation;
            return scalar(decimal ? notingDecimals(reader) : reader, name);
        }
        GroupType group = type.asGroupType();
        LogicalTypeAnnotation meaning = type.getLogicalTypeAnnotation();
        Function<Group, ? extends JsonNode> convert;
        if (meaning == null) {
            convert = struct(group, name + ".");
        } else if (meaning instanceof ListLogicalTypeAnnotation) {
            convert = list(group, name);
        } else if (meaning instanceof MapLogicalTypeAnnotation || meaning instanceof MapKeyValueTypeAnnotation) {
            convert = map(group.getType(0).asGroupType(), name);
        } else {
            throw ParquetScalars.unsupported(name, meaning.toString());
        }
        return (holder, field, occurrence) -> convert.apply(holder.getGroup(field, occurrence));
    }

    private ValueReader notingDecimals(ValueReader reader) {
        return (holder, field, occurrence) -> {
            JsonNode number = reader.read(holder, field, occurrence);
            decimals.add(number);
            return number;
        };
    }

    private ValueReader scalar(ValueReader reader, String name) {
        return (holder, field, occurrence) -> {
            try {
                return reader.read(holder, field, occurrence);
            } catch (TiffinException e) {
                refuse(name + " " + e.getMessage());
                return NullNode.getInstance();
            }
        };
    }

    private Function<Group, ArrayNode> list(GroupType list, String name) {
        Type repeated = list.getType(0);
        if (isElement(repeated, list)) {
            ValueReader element = value(repeated, name);
            return group -> array(group, 0, element);
        }
        ValueReader element = inner(repeated.asGroupType(), 0, name);
        return group -> array(group, 0, element);
    }

    /** The format's rules for older writers, whose lists have no group around each element. */
    private static boolean isElement(Type repeated, GroupType list) {
        return repeated.isPrimitive()
                || repeated.asGroupType().getFieldCount() > 1
                || repeated.asGroupType().getType(0).isRepetition(Type.Repetition.REPEATED)
                || repeated.getName().equals("array")
                || repeated.getName().equals(list.getName() + "_tuple");
    }

    private Function<Group, ObjectNode> map(GroupType entry, String name) {
        if (!entry.getType(0).isPrimitive() || entry.getFieldCount() != 2) {
            throw ParquetScalars.unsupported(name, "MAP with nested keys or no values");
        }
        ValueReader keys = inner(entry, 0, name);
        ValueReader values = inner(entry, 1, name);
        return group -> {
            ObjectNode object = Json.object();
            for (int i = 0; i < group.getFieldRepetitionCount(0); i++) {
                String key = keys.read(group, 0, i).asText();
                if (object.replace(key, values.read(group, 0, i)) != null) {
                    refuse(name + " has the key " + Problems.quote(key) + " twice");
                }
            }
            return object;
        };
    }

    /** Reads a field of the group that wraps a list's element or a map's entry, where a null stays. */
    private ValueReader inner(GroupType wrapper, int index, String name) {
        Function<Group, @Nullable JsonNode> inner = field(wrapper, index, name);
        return (holder, field, occurrence) -> {
            JsonNode value = inner.apply(holder.getGroup(field, occurrence));
            return value == null ? NullNode.getInstance() : value;
        };
    }

    private static ArrayNode array(Group holder, int field, ValueReader element) {
        ArrayNode array = Json.array();
        for (int i = 0; i < holder.getFieldRepetitionCount(field); i++) {
            array.add(element.read(holder, field, i));
        }
        return array;
    }

    private void refuse(String cause) {
        fault = fault == null ? cause : fault;
    }
}
