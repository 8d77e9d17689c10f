package dev.tiffin.tools.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tiffin.platform.json.Json;
import java.io.ByteArrayOutputStream;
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

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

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
        ExportWriter.ReadBack readBack = export(List.of(row("42", document)));

        assertThat(out.toString(UTF_8)).endsWith("\r\n42," + cell + "\r\n");
        assertThat(readBack).isEqualTo(new ExportWriter.ReadBack(List.of("--dialect", "excel"), 0, null));
    }

    @Test
    void idsAndHeadersAreGuardedTooAndEveryFieldGetsAColumn() throws IOException {
        ExportWriter.ReadBack readBack = export(List.of(
                row("=cmd", "{\"s\":\"\\tx\\r\\ny\"}"),
                row("7", "{\"@a\":\"x\",\"customer_id\":\"8\"}"),
                row("9", "{}")));

        assertThat(out.toString(UTF_8).split("\r\n", -1))
                .containsExactly(
                        "tiffin_customer_id,s,=\"@a\",customer_id",
                        "=\"=cmd\",\"=\"\"\tx",
                        "y\"\"\",,",
                        "7,,x,8",
                        "9,,,",
                        "");
        assertThat(readBack.options()).containsExactly("--dialect", "excel", "--id-column", "tiffin_customer_id");
        assertThat(readBack.inexact()).as(readBack.example()).isZero();
    }

    @Test
    void aQuoteCannotEndTheTextAroundAFormula() {
        CsvLines lines = CsvLines.of(List.of("s"));

        assertThat(lines.row(row("1", "{\"s\":\"=\\\"&A1\"}"))).isEqualTo("1,\"=\"\"=\"\"\"\"&A1\"\"\"\r\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            42    | {"untyped":1}   | for '42', 'untyped' would come back as "1"
            42    | {"maybe":null}  | for '42', 'maybe' would come back as absent
            42    | {"s":"\\ud800"} | for '42', 's' would come back as "?"
            Total | {"s":"x"}       | for 'Total', the row would be rejected
            """)
    void whatWouldChangeIsCounted(String id, String document, String example) throws IOException {
        ExportWriter.ReadBack readBack = export(List.of(row("1", "{\"s\":\"fine\"}"), row(id, document)));

        assertThat(readBack.inexact()).isEqualTo(1);
        assertThat(readBack.example()).startsWith(example);
    }

    @Test
    void everyBatchIsWrittenAndChecked() throws IOException {
        String large = "{\"untyped\":1,\"s\":\"" + "x".repeat(100_000) + "\"}";

        ExportWriter.ReadBack readBack =
                export(IntStream.range(0, 7).mapToObj(i -> row("c" + i, large)).toList());

        assertThat(out.toString(UTF_8).lines().map(line -> line.substring(0, 2)))
                .containsExactly("cu", "c0", "c1", "c2", "c3", "c4", "c5", "c6");
        assertThat(readBack.inexact()).isEqualTo(7);
    }

    @Test
    void whatHasNoPlaceInATableIsRefused() {
        String wide =
                IntStream.range(0, 1001).mapToObj(i -> "\"f" + i + "\":1").collect(Collectors.joining(",", "{", "}"));

        assertThatThrownBy(() -> export(List.of(row("42", "[1]")))).hasMessageContaining("'42' is not an object");
        assertThatThrownBy(() -> export(List.of(row("42", wide)))).hasMessageContaining("over 1000 different fields");
    }

    private static ExportWriter.Row row(String id, String document) {
        return new ExportWriter.Row(id, Json.parse(document), "2026-03-01T12:00:00Z");
    }

    private ExportWriter.ReadBack export(List<ExportWriter.Row> rows) throws IOException {
        try (ExportWriter writer = ExportFormat.CSV.open(out, "prefs", Json.parse(SCHEMA))) {
            for (ExportWriter.Row row : rows) {
                writer.write(row);
            }
            return writer.finish();
        }
    }
}
