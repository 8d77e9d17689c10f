package dev.tiffin.tools.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** What users hand to a command, as the parts of a request. */
final class CommandInput {
    /** The most that any node takes in a request. */
    private static final int MAX_BYTES = 32 << 20;

    private CommandInput() {}

    /** The file's bytes. The name "-" stands for the standard input. */
    static byte[] bytes(Path file) {
        try (InputStream in = file.toString().equals("-") ? System.in : Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw Problems.tooLarge(file + " is larger than any node takes");
            }
            return bytes;
        } catch (NoSuchFileException e) {
            throw Problems.malformed("cannot read " + file + ": there is no such file");
        } catch (AccessDeniedException e) {
            throw Problems.malformed("cannot read " + file + ": permission denied");
        } catch (IOException e) {
            throw Problems.malformed("cannot read " + file + ": " + Problems.describe(e));
        }
    }

    static JsonNode json(Path file) {
        return json(file.toString(), bytes(file));
    }

    static JsonNode json(String source, byte[] json) {
        try {
            return Json.parse(json);
        } catch (TiffinException e) {
            throw Problems.malformed(source + ": " + e.getMessage());
        }
    }

    /** Sets the field, unless the option was not given. The node checks the value, and names the field if it is wrong. */
    static void put(ObjectNode object, String field, @Nullable Object option) {
        if (option != null) {
            object.putPOJO(field, option);
        }
    }

    /** As {@link #put}, for a field of the object that {@code outer} names. */
    static void nest(ObjectNode object, String outer, String field, @Nullable Object option) {
        if (option != null) {
            put(object.withObjectProperty(outer), field, option);
        }
    }
}
