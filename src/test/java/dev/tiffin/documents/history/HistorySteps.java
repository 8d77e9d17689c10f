package dev.tiffin.documents.history;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.TestHttpClient;
import java.util.List;

/** Steps that the tests of history share. */
final class HistorySteps {
    private HistorySteps() {}

    /** Registers a new namespace that keeps every version for an hour. */
    static String namespaceWithHistory(TestHttpClient http) {
        String name = Scratch.unique("ns");
        http.put("/v1/namespaces/" + name, "{\"owner\": \"test\", \"schema\": {}, \"history\": \"1h\"}")
                .expect(200);
        return name;
    }

    /** Each version as its number and its document, such as {@code 2={"n":1}}. */
    static List<String> history(TestHttpClient http, String documentPath) {
        JsonNode page =
                http.get(documentPath + "/history?limit=1000").expect(200).json();
        return page.get("items")
                .valueStream()
                .map(item -> item.get("version") + "=" + item.get("data"))
                .toList();
    }
}
