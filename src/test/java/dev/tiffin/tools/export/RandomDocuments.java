package dev.tiffin.tools.export;

import static dev.tiffin.testing.InputMutator.pick;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.tiffin.platform.json.Json;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Seeded schemas and documents, made of what one format or another treats specially. A document needn't fit its schema. */
record RandomDocuments(Random random) {
    private static final List<String> NAMES = List.of(
            "a",
            "a",
            "b",
            "b",
            "c",
            "c",
            "A",
            "a.b",
            "a_b",
            "data",
            "deleted",
            "updated_at",
            "rejected",
            "customer_id",
            "Customer ID",
            "tiffin_row",
            "tiffin_customer_id",
            "=a",
            "x;customer_id;a;b");

    private static final List<String> PIECES = Stream.concat(
                    Stream.of(
                            ("a b x 0 7 007 42.0 1,5 1.234 1E+15 = + - @ ＝ \" \"\" =\" ' , ; | \\ \\\\ \\N \\. NULL null true t"
                                            + " Total customer_id tiffin_row { } [] {} 2026-01-31 2026-01-31T09:30:00+01:00 é 🍛")
                                    .split(" ")),
                    Stream.of(
                            " ",
                            "\t",
                            "\n",
                            "\r",
                            "\r\n",
                            "\0",
                            "\u001f",
                            "\u00a0",
                            "\u2003",
                            "\u2028",
                            "\uFEFF",
                            "\uFFFE",
                            "\uFFFF",
                            "(2 rows)",
                            "---+---",
                            "\ncustomer_id,a,b,c\n"))
            .toList();

    private static final JsonNode SCALARS = Json.parse("""
            [null, true, false, 0, -0, 1, -7, 3.0, 1.50, 1.234, -0.0, 1e3, 1E+3, 1e-400, 2E23, 9007199254740993,
             123456789012345678901234567890.000, "", "\\ud800", "\\ud800x\\udc00"]""");

    private static final JsonNode TYPES = Json.parse("""
            [{}, {"type": "string"}, {"type": "string"}, {"type": "integer"}, {"type": "number"}, {"type": "boolean"},
             {"type": ["string", "null"]}, {"type": ["number", "string"]}, {"enum": [1, "1", true, null, "x"]},
             {"type": "string", "format": "date"}, {"type": "string", "format": "date-time"},
             {"type": "array"}, {"type": "array", "items": {"type": "integer"}}, {"type": "object"},
             {"type": "object", "properties": {"b": {"type": ["integer", "null"]}}, "required": ["b"]}]""");

    JsonNode schema() {
        ObjectNode schema = Json.object();
        for (String name : NAMES.stream().distinct().toList()) {
            if (random.nextInt(3) == 0) {
                schema.withObjectProperty("properties").set(name, any(TYPES));
                if (random.nextInt(4) == 0) {
                    schema.withArrayProperty("required").add(name);
                }
            }
        }
        return schema;
    }

    List<ExportWriter.Row> rows(int count) {
        return Stream.generate(this::row).limit(count).toList();
    }

    private ExportWriter.Row row() {
        Instant time =
                Instant.ofEpochSecond(random.nextInt(), random.nextBoolean() ? 0 : random.nextInt(1_000_000_000));
        String id = random.nextBoolean() ? text() : "c" + random.nextInt(1000);
        return new ExportWriter.Row(id, random.nextInt(10) == 0 ? value(2) : object(2), time.toString());
    }

    private JsonNode object(int depth) {
        ObjectNode object = Json.object();
        for (int fields = random.nextInt(4); fields > 0; fields--) {
            object.set(random.nextInt(8) == 0 ? text() : pick(random, NAMES), value(depth - 1));
        }
        return object;
    }

    private JsonNode value(int depth) {
        return switch (random.nextInt(depth > 0 ? 8 : 6)) {
            case 0, 1 -> any(SCALARS);
            case 6 -> object(depth);
            case 7 -> {
                ArrayNode array = Json.array();
                Stream.generate(() -> value(depth - 1)).limit(random.nextInt(3)).forEach(array::add);
                yield array;
            }
            default -> TextNode.valueOf(text());
        };
    }

    private String text() {
        return Stream.generate(() -> pick(random, PIECES))
                .limit(random.nextBoolean() ? 1 : 1 + random.nextInt(4))
                .collect(Collectors.joining());
    }

    private JsonNode any(JsonNode choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
