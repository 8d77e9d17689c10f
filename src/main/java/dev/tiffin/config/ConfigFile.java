package dev.tiffin.config;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import dev.tiffin.wire.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads a YAML file into dotted settings. Values stay as they were typed, so {@code 010} and {@code no} are text. */
public final class ConfigFile {
    private static final YAMLFactory YAML = YAMLFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    private ConfigFile() {}

    public static Map<String, String> read(Path file) {
        Map<String, String> settings = new LinkedHashMap<>();
        try (JsonParser parser = YAML.createParser(Files.newInputStream(file))) {
            while (parser.nextToken() != null) {
                if (parser.currentToken() == JsonToken.START_OBJECT) {
                    readMapping(parser, "", settings);
                } else if (parser.currentToken() != JsonToken.VALUE_NULL
                        && !parser.getText().isEmpty()) {
                    throw new IOException("it must hold 'key: value' lines");
                }
            }
        } catch (NoSuchFileException e) {
            throw new StartupException("the settings file " + file + " does not exist", e);
        } catch (IOException e) {
            throw new StartupException("cannot read the settings file " + file + ": " + describe(e), e);
        }
        return settings;
    }

    private static void readMapping(JsonParser parser, String prefix, Map<String, String> settings) throws IOException {
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            String name = prefix + key;
            JsonToken token = next(parser);
            if (token == JsonToken.START_OBJECT) {
                readMapping(parser, name + ".", settings);
            } else if (token != JsonToken.VALUE_NULL) {
                String value = token == JsonToken.START_ARRAY ? readList(parser, name) : parser.getText();
                // A heading whose settings are all commented out has an empty value.
                if (!value.isEmpty() && settings.put(name, value) != null) {
                    throw new IOException(name + " is set twice");
                }
            }
        }
    }

    private static String readList(JsonParser parser, String name) throws IOException {
        List<String> items = new ArrayList<>();
        while (next(parser) != JsonToken.END_ARRAY) {
            if (!parser.currentToken().isScalarValue()) {
                throw new IOException(name + " must be a list of plain values");
            }
            items.add(parser.getText());
        }
        return String.join(",", items);
    }

    /** The parser gives an alias as the text of its name. */
    private static JsonToken next(JsonParser parser) throws IOException {
        JsonToken token = parser.nextToken();
        if (parser instanceof YAMLParser yaml && yaml.isCurrentAlias()) {
            throw new IOException("write out the value of the alias *" + parser.getText() + " at line "
                    + parser.currentTokenLocation().getLineNr());
        }
        return token;
    }

    /** The parser's own message quotes the file over several lines, which may hold a password. */
    private static String describe(IOException failure) {
        if (failure.getCause() instanceof org.yaml.snakeyaml.error.MarkedYAMLException marked) {
            return marked.getProblem() + " at line " + (marked.getProblemMark().getLine() + 1);
        }
        return Json.describe(failure);
    }
}
