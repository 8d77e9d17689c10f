package dev.tiffin.documents.model;

import static dev.tiffin.documents.model.DocumentSamples.HOME;
import static dev.tiffin.documents.model.DocumentSamples.LIMITS;
import static dev.tiffin.documents.model.DocumentSamples.NOW;
import static dev.tiffin.documents.model.DocumentSamples.after;
import static dev.tiffin.documents.model.DocumentSamples.edit;
import static dev.tiffin.documents.model.DocumentSamples.holding;
import static dev.tiffin.documents.model.DocumentSamples.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tiffin.api.TiffinException;
import dev.tiffin.documents.model.DocumentEdit.Op;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonPatcherTest {

    /** The cases of RFC 6902's appendix A that succeed, by their numbers. */
    @ParameterizedTest(name = "A.{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            1  | {"diet":"any"}                | [{"op":"add","path":"/city","value":"Pune"}]           | {"diet":"any","city":"Pune"}
            2  | {"a":["dal","rice"]}          | [{"op":"add","path":"/a/1","value":"naan"}]            | {"a":["dal","naan","rice"]}
            3  | {"city":"Pune","diet":"any"}  | [{"op":"remove","path":"/city"}]                       | {"diet":"any"}
            4  | {"a":["dal","naan","rice"]}   | [{"op":"remove","path":"/a/1"}]                        | {"a":["dal","rice"]}
            5  | {"city":"Pune","diet":"any"}  | [{"op":"replace","path":"/city","value":"Goa"}]        | {"city":"Goa","diet":"any"}
            6  | {"a":{"x":1,"y":2},"b":{"z":3}} | [{"op":"move","from":"/a/y","path":"/b/w"}]          | {"a":{"x":1},"b":{"z":3,"w":2}}
            7  | {"a":[0,1,2,3]}               | [{"op":"move","from":"/a/1","path":"/a/3"}]            | {"a":[0,2,3,1]}
            8  | {"s":"x","a":["y",2]}         | [{"op":"test","path":"/s","value":"x"},{"op":"test","path":"/a/1","value":2}] | {"s":"x","a":["y",2]}
            10 | {"diet":"any"}                | [{"op":"add","path":"/home","value":{"door":{}}}]      | {"diet":"any","home":{"door":{}}}
            11 | {"diet":"any"}                | [{"op":"add","path":"/n","value":1,"from":5,"why":0}]  | {"diet":"any","n":1}
            14 | {"/":9,"~1":10}               | [{"op":"test","path":"/~01","value":10}]               | {"/":9,"~1":10}
            16 | {"a":["dal"]}                 | [{"op":"add","path":"/a/-","value":["x","y"]}]         | {"a":["dal",["x","y"]]}
            """)
    void theRfcsCasesApply(int number, String before, String patch, String expected) {
        assertThat(patched(before, patch)).isEqualTo(expected);
    }

    @ParameterizedTest(name = "A.{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            9  | {"diet":"any"}  | [{"op":"test","path":"/diet","value":"vegan"}]         | 409 | '/diet' holds another value
            12 | {"diet":"any"}  | [{"op":"add","path":"/home/door","value":4}]           | 422 | '/home/door' is neither a field
            13 | {"diet":"any"}  | [{"op":"add","path":"/diet","value":1,"op":"remove"}]  | 400 | Duplicate field 'op'
            15 | {"/":9,"~1":10} | [{"op":"test","path":"/~01","value":"10"}]             | 409 | holds another value
            """)
    void theRfcsErrorsAreRefused(int number, String before, String patch, int status, String cause) {
        refused(before, patch, status, cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                                | [{"op":"add","path":"/a","value":null}]                    | {"a":null}
                                | [{"op":"add","path":"","value":{}}]                        | {}
                                | [{"op":"test","path":"","value":{}}]                       |
                                | []                                                         |
            {"a":1}             | [{"op":"replace","path":"","value":null}]                  | null
            {"a":[1]}           | [{"op":"move","from":"/a","path":""}]                      | [1]
            {"a":1}             | [{"op":"move","from":"","path":""}]                        | {"a":1}
            {"a":1}             | [{"op":"move","from":"/a","path":"/ab"}]                   | {"ab":1}
            {"a":1}             | [{"op":"copy","from":"","path":"/b"}]                      | {"a":1,"b":{"a":1}}
            {"a":[1]}           | [{"op":"copy","from":"/a","path":"/b"},{"op":"add","path":"/b/1","value":2}] | {"a":[1],"b":[1,2]}
            {"/":1,"~1":2}      | [{"op":"remove","path":"/~01"}]                            | {"/":1}
            {"~1":{"/":1}}      | [{"op":"move","from":"/~01/~1","path":"/~01/~00"}]         | {"~1":{"~0":1}}
            {"":{"":1}}         | [{"op":"replace","path":"//","value":2}]                   | {"":{"":2}}
            {}                  | [{"op":"add","path":"/-","value":1},{"op":"add","path":"/99999999999","value":2}] | {"-":1,"99999999999":2}
            {"a":1e3,"z":-0}    | [{"op":"copy","from":"/a","path":"/b"},{"op":"add","path":"/c","value":0.10000000000000000001}] | {"a":1e3,"z":-0,"b":1e3,"c":0.10000000000000000001}
            {"a":{"x":1e3,"y":-0}} | [{"op":"test","path":"/a","value":{"y":0.0,"x":1000}}]  | {"a":{"x":1e3,"y":-0}}
            """)
    void rootsEscapesAndNumbersAreExact(String before, String patch, String expected) {
        assertThat(patched(before, patch)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"op":"remove","path":"/a"}                             | 400 | must be a list of operations
            [1]                                                     | 400 | 'op' is one of add, remove
            [{"op":"ADD","path":"/b","value":1}]                    | 400 | 'op' is one of add, remove
            [{"op":"add","path":"/b"}]                              | 400 | index 0 needs a 'value'
            [{"op":"remove","path":"/a"},{"op":"copy","path":"/b"}] | 400 | index 1 needs a JSON Pointer in 'from'
            [{"op":"remove","path":1}]                              | 400 | needs a JSON Pointer in 'path'
            [{"op":"remove","path":"a"}]                            | 400 | not a JSON Pointer
            [{"op":"remove","path":"/a~"}]                          | 400 | not a JSON Pointer
            [{"op":"remove","path":""}]                             | 400 | send a delete
            [{"op":"move","from":"/a/0","path":"/a/0/x"}]           | 400 | into itself
            [{"op":"test","path":"/b","value":null}]                | 409 | '/b' does not exist
            [{"op":"test","path":"/n","value":9007199254740992.0}]  | 409 | holds another value
            [{"op":"remove","path":"/b"}]                           | 422 | '/b' does not exist
            [{"op":"remove","path":"/a/-"}]                         | 422 | does not exist
            [{"op":"replace","path":"/a/-","value":1}]              | 422 | does not exist
            [{"op":"replace","path":"/a/01","value":1}]             | 422 | does not exist
            [{"op":"copy","from":"/b","path":"/c"}]                 | 422 | '/b' does not exist
            [{"op":"add","path":"/a/3","value":1}]                  | 422 | nor an index of a list
            [{"op":"add","path":"/a/x","value":1}]                  | 422 | nor an index of a list
            [{"op":"add","path":"/a/-1","value":1}]                 | 422 | nor an index of a list
            [{"op":"add","path":"/a/99999999999","value":1}]        | 422 | nor an index of a list
            [{"op":"add","path":"/n/x","value":1}]                  | 422 | neither a field
            """)
    void aBadPatchIsRefusedWithItsCause(String patch, int status, String cause) {
        refused("{\"a\":[{},{}],\"n\":9007199254740993}", patch, status, cause);
    }

    @Test
    void aPatchThatChangesNothingMakesNoVersion() {
        DocumentEdit thereAndBack = edit(Op.JSON_PATCH, """
                [{"op":"move","from":"/a","path":"/c"}, {"op":"move","from":"/c","path":"/a"}]""");

        DocumentState next = after(holding("{\"a\":1,\"b\":2}"), HOME, thereAndBack, NOW);

        assertThat(next.version()).isEqualTo(1);
        assertThat(text(next)).isEqualTo("{\"a\":1,\"b\":2}");
    }

    /** A write that loses to another node's is planned again from the same edit. */
    @Test
    void applyingAPatchLeavesThePatchAsItWas() {
        DocumentEdit patch = edit(Op.JSON_PATCH, """
                [{"op":"add","path":"/a","value":[]}, {"op":"add","path":"/a/-","value":1}]""");
        after(DocumentState.NONE, HOME, patch, NOW);

        assertThat(text(after(DocumentState.NONE, HOME, patch, NOW))).isEqualTo("{\"a\":[1]}");
    }

    @Test
    void copiesAreBoundedEvenIfThePatchRemovesThemAgain() {
        String doubling = "{\"op\":\"copy\",\"from\":\"/a\",\"path\":\"/a/-\"}";
        refused("{\"a\":[1]}", repeated(60, doubling), 413, "copies past the limit of 327680 bytes");

        String large = "{\"a\":\"" + "x".repeat(100_000) + "\"}";
        String inVain = "{\"op\":\"copy\",\"from\":\"/a\",\"path\":\"/b\"},{\"op\":\"remove\",\"path\":\"/b\"}";
        assertThat(patched(large, repeated(3, inVain))).isEqualTo(large);
        refused(large, repeated(4, inVain), 413, "index 6 (copy)");
    }

    @Test
    void aBatchCountsWhatAPatchMayCopy() {
        String copy = "{\"op\":\"copy\",\"from\":\"/a\",\"path\":\"/b\"}";

        assertThat(edit(Op.JSON_PATCH, repeated(1, copy)).extraWorkBytes(100, LIMITS))
                .isEqualTo(39 + 139);
        assertThat(edit(Op.JSON_PATCH, repeated(1000, copy)).extraWorkBytes(100, LIMITS))
                .isEqualTo(38_001 + LIMITS.documentBytes());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"op":"copy","from":"/a","path":"/c"} | 413 | '/a' is nested deeper
            {"op":"test","path":"/a","value":1}   | 409 | holds another value
            {"op":"add","path":"/c","value":1}    | 413 | resulting document is nested deeper
            """)
    void movesThatNestAValueThousandsDeepOverflowNoStack(String last, int status, String cause) {
        String deeper = """
                {"op":"add","path":"/b","value":%s}, {"op":"move","from":"/a","path":"/b%s"},
                {"op":"move","from":"/b","path":"/a"}""".formatted("[".repeat(60) + "]".repeat(60), "/0".repeat(60));

        refused("{\"a\":1}", repeated(333, deeper).replaceFirst("]$", "," + last + "]"), status, cause);
    }

    @Test
    void aPatchHasAThousandOperationsAtMost() {
        String append = "{\"op\":\"add\",\"path\":\"/-\",\"value\":0}";

        assertThat(patched("[]", repeated(1000, append))).isEqualTo(repeated(1000, "0"));
        refused("[]", repeated(1001, append), 413, "1001 operations; the limit is 1000");
    }

    private static String repeated(int times, String json) {
        return "[" + String.join(",", Collections.nCopies(times, json)) + "]";
    }

    private static String patched(String before, String patch) {
        return text(after(holding(before), HOME, edit(Op.JSON_PATCH, patch), NOW));
    }

    private static void refused(String before, String patch, int status, String cause) {
        assertThatThrownBy(() -> patched(before, patch))
                .hasMessageContaining(cause)
                .isInstanceOfSatisfying(
                        TiffinException.class, e -> assertThat(e.status()).isEqualTo(status));
    }
}
