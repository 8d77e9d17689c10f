package dev.tiffin.imports.formats;

import static dev.tiffin.imports.formats.SampleFiles.csv;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Imports of an export's CSV that someone has changed, or reads with options. */
class ExportedCsvTest {
    private static final String HEADER = "customer_id,n,on,tiffin_row\n";
    private static final String WHOLE = quoted("{'customer_id':'007','data':{'n':1.50,'on':true}}");

    @Test
    void aSpreadsheetMaySaveItAgainInItsOwnWay() {
        assertThat(csv("\uFEFFcustomer_id;n;on;tiffin_row\r\n007;1.5;TRUE;" + WHOLE + "\r\n8;NULL;;\r\n"))
                .containsExactly("007 {'n':1.50,'on':true}", "8 {'n':'NULL'}");
    }

    @Test
    void anEditBesideAWholeRowIsRejectedAndNotLost() {
        String advice = ", which differs from tiffin_row; change both, or empty tiffin_row";

        assertThat(csv(HEADER + "007,2,true," + WHOLE + "\n007,1.50,," + WHOLE + "\n7,1.50,true," + WHOLE
                        + "\n007,2,,\n"))
                .containsExactly(
                        "! n is '2'" + advice, "! on is ''" + advice, "! customer_id is '7'" + advice, "007 {'n':'2'}");
    }

    @Test
    void aBrokenWholeRowCostsOnlyItself() {
        assertThat(csv(HEADER + "1,,,{\n2,,," + quoted("{'customer_id':'2','deleted':true}") + "\nTotal,9,,\n4,,,\n"))
                .satisfiesExactly(
                        row -> assertThat(row).startsWith("! tiffin_row can't be read: invalid JSON"),
                        row -> assertThat(row).contains("which is not like"),
                        row -> assertThat(row).contains("a row of totals"),
                        row -> assertThat(row).isEqualTo("4 {}"));
    }

    @Test
    void ignoredColumnsApplyToWholeRows() {
        String file = HEADER + "007,2,true," + WHOLE + "\n";

        assertThat(csv(file, "ignore_columns", "n")).containsExactly("007 {'on':true}");
        assertThat(csv(file, "ignore_columns", "tiffin_row")).containsExactly("007 {'n':'2','on':'true'}");
    }

    @Test
    void foldersGiveWholeRowsTheirFields() throws IOException {
        FileOptions options = new FileOptions(
                FileOptions.Format.CSV,
                FileOptions.Source.COMMAND,
                name -> name.equals("namespace") ? Optional.of("prefs") : Optional.empty(),
                Map.of("orders", "3"));
        byte[] file = (HEADER + "007,1.50,true," + WHOLE + "\n8,,,\n").getBytes(UTF_8);
        List<SourcedRow> rows = new ArrayList<>();

        RowFileReader.read(new ByteArrayInputStream(file), options, SampleFiles.SCHEMA, rows::add);

        assertThat(SampleFiles.show(rows)).containsExactly("007 {'n':1.50,'on':true,'orders':3}", "8 {'orders':3}");
    }

    @Test
    void joinedExportsAreEachReadByTheirOwnHeader() {
        assertThat(csv("customer_id,tiffin_row\n1,\ncustomer_id,x,y,z,tiffin_row\n2,a,b,c,\n"))
                .containsExactly("1 {}", "2 {'x':'a','y':'b','z':'c'}");
    }

    @Test
    void aFormulaWithAQuoteIsUnwrappedOnlyInASpreadsheetsFile() {
        String file = "customer_id,name\n1," + quoted("='1''2'") + "\n";

        assertThat(csv(file, "dialect", "excel")).containsExactly("1 {'name':'1\\'2'}");
        assertThat(csv(file)).containsExactly("1 {'name':'=\\'1\\'\\'2\\''}");
    }

    /** A cell in quotes, whose own quotes are given as apostrophes. */
    private static String quoted(String text) {
        return '"' + text.replace("'", "\"\"") + '"';
    }
}
