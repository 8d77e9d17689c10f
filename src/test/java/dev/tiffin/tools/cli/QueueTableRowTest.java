package dev.tiffin.tools.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.tasks.TestQueue;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueueTableRowTest {
    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            'backlog':0,'delayed':0                           ; idle
            'backlog':0,'delayed':3                           ; scheduled
            'backlog':0,'delayed':null                        ; unknown
            'backlog':5,'delayed':3,'held_back':[]            ; working
            'backlog':5,'delayed':0,'held_back':[{'tasks':4}] ; capped
            """)
    void aQueueIsIdleOnlyIfItIsKnownToHaveNoTask(String figures, String state) {
        JsonNode queue = TestQueue.json("{'max_backlog':100,'stats':{'workers':1," + figures + "}}");
        assertThat(QueueTableRow.of(queue).get("state").asText()).isEqualTo(state);
    }
}
