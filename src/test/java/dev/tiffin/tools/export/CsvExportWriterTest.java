package dev.tiffin.tools.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tiffin.platform.json.Json;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CsvExportWriterTest {
    private static final String SCHEMA = """
            {"properties": {"s": {"type": "string"}, "n": {"type": "number"}, "b": {"type": "boolean"},
                            "l": {"type": "array"}, "o": {"type": "object"}}}""";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"s":"007"}               | 007
            {"s":""}                  | ""
            {"s":" a "}               | " a "
            {"s":"NULL"}              | NULL
            {"s":"\\\\N"}             | \\N
            {"s":"say \\"hi\\", Zoë"} | "say ""hi"", Zoë"
            {"s":"a;=1+1"}            | "a;=1+1"
            {"s":"=1+1"}              | ="=1+1"
            {"s":"+44 20"}            | ="+44 20"
            {"s":"-2"}                | ="-2"
            {"s":" @SUM(A1)"}         | =" @SUM(A1)"
            {"s":"＝1"}               | ="＝1"
            {"s":"=SUM(1,2)"}         | "=""=SUM(1,2)""\"
            {"n":-2.50}               | -2.50
            {"n":9007199254740993}    | 9007199254740993
            {"b":false}               | false
            {"l":["=1",null,1e3]}     | "[""=1"",null,1e3]"
            {"o":{}}                  | {}
            """)
    void aCellRunsNothingAndImportsBackExactly(String document, String cell) throws IOException {
        assertThat(export(List.of(row("42", document)))).endsWith("\r\n42," + cell + ",\r\n");
    }

    @Test
    void idsAndHeadersAreGuardedTooAndEveryFieldGetsAColumn() throws IOException {
        String csv = export(List.of(
                row("=cmd", "{\"s\":\"\\tx\\r\\ny\"}"),
                row("7", "{\"@a\":\"x\",\"customer_id\":\"8\"}"),
                row("9", "{}")));

        assertThat(csv.split("\r\n", -1))
                .containsExactly(
                        "tiffin_customer_id,s,=\"@a\",customer_id,tiffin_row",
                        "=\"=cmd\",\"=\"\"\tx",
                        "y\"\"\",,,",
                        "7,,x,8,",
                        "9,,,,",
                        "");
    }

    @Test
    void aQuoteCannotEndTheTextAroundAFormula() throws IOException {
        assertThat(export(List.of(row("1", "{\"s\":\"=\\\"&A1\"}")))).endsWith("\r\n1,\"=\"\"=\"\"\"\"&A1\"\"\",\r\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            42          | {"untyped":1}
            42          | {"maybe":null}
            42          | {"s":"\\ud800"}
            42          | {"n":"text"}
            42          | [1]
            42          | null
            42          | {"":1," s":"x","S":"x","a\\nb":"x","o.x":"x"}
            42          | {"tiffin_row":"x","tiffin_customer_id":"x"}
            42.0        | {"s":"x"}
            Total       | {"s":"x"}
            customer_id | {"s":"s"}
            customer_id | {}
            """)
    void onlyARowThatFlatCellsCannotCarryIsWrittenWhole(String id, String document) throws IOException {
        String csv = export(List.of(row("1", "{\"s\":\"fine\"}"), row(id, document), row("2", "{\"s\":\"fine\"}")));

        assertThat(csv.lines().skip(1).map(line -> line.endsWith(","))).containsExactly(true, false, true);
    }

    @Test
    void everyBatchIsWrittenAndChecked() throws IOException {
        String large = "{\"untyped\":1,\"s\":\"" + "x".repeat(100_000) + "\"}";

        String csv =
                export(IntStream.range(0, 7).mapToObj(i -> row("c" + i, large)).toList());

        assertThat(csv.lines().map(line -> line.substring(0, 2)))
                .containsExactly("cu", "c0", "c1", "c2", "c3", "c4", "c5", "c6");
    }

    @Test
    void fieldsPastTheLimitsOfAHeaderGetNoColumn() throws IOException {
        String wide =
                IntStream.range(0, 1001).mapToObj(i -> "\"f" + i + "\":1").collect(Collectors.joining(",", "{", "}"));
        String quotes = IntStream.range(0, 1000)
                .mapToObj(i -> "\"=" + "\\\"".repeat(100) + i + "\":\"x\"")
                .collect(Collectors.joining(",", "{", "}"));

        assertThat(export(List.of(row("42", wide)))).contains(",f999,tiffin_row\r\n");
        assertThat(export(List.of(row("42", quotes))).indexOf('\r')).isLessThan(64 << 10);
    }

    @Test
    void theLargestDocumentFitsInARowThoughItIsWrittenTwice() throws IOException {
        export(List.of(row("Total", "{\"s\":\"=" + "\\\"".repeat(160 << 10) + "\"}")));
    }

    private static ExportWriter.Row row(String id, String document) {
        return new ExportWriter.Row(id, Json.parse(document), "2026-03-01T12:00:00Z");
    }

    /** The CSV, which has been imported back. */
    @CanIgnoreReturnValue
    private static String export(List<ExportWriter.Row> rows) throws IOException {
        return new String(ExportRoundTrip.check(ExportFormat.CSV, Json.parse(SCHEMA), rows), UTF_8);
    }
}
