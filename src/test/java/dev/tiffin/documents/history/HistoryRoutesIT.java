package dev.tiffin.documents.history;

import static dev.tiffin.testing.CustomerCalls.documentPath;
import static dev.tiffin.testing.CustomerCalls.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.testing.Scratch;
import dev.tiffin.testing.TestDeployment;
import dev.tiffin.testing.TestHttpClient;
import dev.tiffin.testing.TestNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class HistoryRoutesIT {
    private static TestNode node;
    private static TestHttpClient http;

    private final String customer = Scratch.unique("c");
    private final String path = documentPath(customer, "kept");

    @BeforeAll
    static void start() {
        node = TestDeployment.sqlite().start();
        http = node.http();
        define("kept", ", \"history\": \"1h\"");
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    private static void define(String namespace, String settings) {
        http.put("/v1/namespaces/" + namespace, "{\"owner\": \"test\", \"schema\": {}" + settings + "}")
                .expect(200);
    }

    private static List<List<Long>> pages(String document, int limit) {
        List<List<Long>> pages = new ArrayList<>();
        String cursor = "";
        while (true) {
            JsonNode page = http.get(document + "/history?limit=" + limit + cursor)
                    .expect(200)
                    .json();
            pages.add(page.get("items")
                    .valueStream()
                    .map(item -> item.get("version").asLong())
                    .toList());
            if (page.get("next").isNull()) {
                return pages;
            }
            cursor = "&cursor=" + page.get("next").asText();
        }
    }

    private static List<Long> versions(String document) {
        return pages(document, 100).stream().flatMap(List::stream).toList();
    }

    @Test
    void itListsEveryVersionNewestFirstWithItsDigits() {
        List<String> times = List.of(
                        http.put(path, "{\"n\":1.10,\"big\":12345678901234567890123}"),
                        http.delete(path),
                        http.put(path, "null"))
                .stream()
                .map(written -> written.expect(200).json().get("updated_at").asText())
                .toList();
        http.put(path, "null").expect(200);

        assertThat(http.get(path + "/history").expect(200).body())
                .isEqualTo("""
                        {"items":[{"version":3,"updated_at":"%s","by":"anonymous","data":null},\
                        {"version":2,"updated_at":"%s","by":"anonymous","deleted":true},\
                        {"version":1,"updated_at":"%s","by":"anonymous","data":{"n":1.10,"big":12345678901234567890123}}],\
                        "next":null}""".formatted(times.get(2), times.get(1), times.get(0)));
    }

    @Test
    void pagesCoverEachVersionOnceAndOnlyOneWithMoreHasANext() {
        LongStream.rangeClosed(1, 20).forEach(n -> http.put(path, "" + n).expect(200));
        define("kept2", ", \"history\": \"1h\"");
        LongStream.rangeClosed(1, 3)
                .forEach(n -> http.put(documentPath(customer, "kept2"), "" + n).expect(200));
        List<Long> all = LongStream.iterate(20, n -> n - 1).limit(20).boxed().toList();

        assertThat(pages(path, 10)).containsExactly(all.subList(0, 10), all.subList(10, 20));
        assertThat(pages(path, 1000)).containsExactly(all);
        assertThat(pages(path, 1)).hasSize(20);
    }

    @Test
    void largeDocumentsMakeShortPages() {
        for (int n = 1; n <= 7; n++) {
            http.put(path, "\"" + ("" + n).repeat(250_000) + "\"").expect(200);
        }
        assertThat(pages(path, 100)).containsExactly(List.of(7L, 6L, 5L, 4L), List.of(3L, 2L, 1L));
    }

    @Test
    void aNamespaceWithoutHistoryShowsThePresentVersion() {
        define("plain", "");
        String plain = documentPath(customer, "plain");
        assertThat(versions(plain)).isEmpty();
        http.delete(plain).expect(200);
        assertThat(versions(plain)).isEmpty();
        http.put(plain, "1").expect(200);
        http.put(plain, "2").expect(200);
        assertThat(versions(plain)).containsExactly(2L);
    }

    @Test
    void historyStartsAgainAfterAnErasure() {
        http.put(path, "1").expect(200);
        http.put(path, "2").expect(200);
        http.delete("/v1/customers/" + customer).expect(200);
        assertThat(versions(path)).isEmpty();

        http.put(path, "4").expect(200);
        http.put(path, "5").expect(200);
        assertThat(versions(path)).containsExactly(5L, 4L);
    }

    @Test
    void aReplacedVersionGoesWhenItsTimeIsUp() {
        define("brief", ", \"history\": \"200ms\"");
        String brief = documentPath(customer, "brief");
        http.put(brief, "1").expect(200);
        http.put(brief, "2").expect(200);
        eventually(() -> assertThat(versions(brief)).containsExactly(2L));
    }

    @Test
    void noVersionOutlivesTheTtl() {
        define("expiring", ", \"history\": \"1h\", \"ttl\": \"300ms\"");
        String expiring = documentPath(customer, "expiring");
        http.put(expiring, "1").expect(200);
        http.put(expiring, "2").expect(200);
        eventually(() -> http.get(expiring).expect(404));
        assertThat(versions(expiring)).isEmpty();

        define("expiring", ", \"history\": \"1h\"");
        http.put(expiring, "3").expect(200);
        assertThat(versions(expiring)).containsExactly(3L);
    }

    @Test
    void badQuestionsAreRefused() {
        http.get(documentPath(customer, "unknown") + "/history").expect(404);
        http.get(path + "/history?limit=0").expect(400);
        assertThat(http.get(path + "/history?cursor=YWJj").expect(400).detail()).contains("cursor");
    }
}
