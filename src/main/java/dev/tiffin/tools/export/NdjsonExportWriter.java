package dev.tiffin.tools.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.platform.json.Json;
import java.io.IOException;
import java.io.OutputStream;

/** An import's enveloped rows, one to a line. They name no namespace, so they can go into another. */
record NdjsonExportWriter(OutputStream out) implements ExportWriter {
    /** An import refuses a file whose every backslash is doubled, since a database may have doubled them. */
    private static final String BACKSLASH = "\\u005c";

    @Override
    public void write(Row row) throws IOException {
        ObjectNode line = Json.object().put("customer_id", row.customerId());
        line.set("data", row.data());
        line.put("updated_at", row.updatedAt());
        out.write(new String(Json.bytes(line), UTF_8).replace("\\\\", BACKSLASH).getBytes(UTF_8));
        out.write('\n');
    }
}
