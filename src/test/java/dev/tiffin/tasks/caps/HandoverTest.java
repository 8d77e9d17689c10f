package dev.tiffin.tasks.caps;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tiffin.tasks.caps.OwnerRecord.Active;
import dev.tiffin.tasks.caps.OwnerRecord.Released;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HandoverTest {
    private static final HexFormat HEX = HexFormat.of();

    @Test
    void theFirstOwnerHasNobodyToWaitFor() {
        assertThat(Handover.of(List.of()).isUnclean()).isFalse();
    }

    @Test
    void onlyTheLastOwnersReleaseCountsWhereverItLies() {
        assertThat(Handover.of(List.of(active(1), active(2), released(1))).isUnclean())
                .isTrue();
        assertThat(Handover.of(List.of(active(2), released(2), active(1), active(2)))
                        .released())
                .isEqualTo(released(2));
    }

    @Test
    void aGroupsStartIsTheLastThatTheLatestOwnerWrote() {
        Handover handover = Handover.of(List.of(
                active(2, new GroupStart(7, 900), new GroupStart(8, 800), new GroupStart(9, 700)),
                active(1, new GroupStart(7, 0)),
                active(2, new GroupStart(8, 0))));

        assertThat(handover.starts()).containsExactly(new GroupStart(9, 700), new GroupStart(7, 900));
    }

    @Test
    void storedRecordsKeepTheirBytes() {
        assertBytes(active(5, new GroupStart(7, 300)), "050101" + "0000000000000007" + "ac02");
        assertBytes(
                new Released(5, 6, List.of(new HeldSlot("a", "b", 7), new HeldSlot("a", null, 8))),
                "05020602" + "0161016207" + "01610008");
    }

    @ParameterizedTest
    @ValueSource(strings = {"05", "0503ffff", "050206", "0501ffffff7f"})
    void aRecordThatCannotBeReadLeavesItsOwnerActive(String hex) {
        assertThat(OwnerRecordCodec.decode(HEX.parseHex(hex))).isEqualTo(active(5));
    }

    private static void assertBytes(OwnerRecord record, String hex) {
        assertThat(HEX.formatHex(OwnerRecordCodec.encode(record))).isEqualTo(hex);
        assertThat(OwnerRecordCodec.decode(HEX.parseHex(hex))).isEqualTo(record);
    }

    private static Active active(long term, GroupStart... starts) {
        return new Active(term, List.of(starts));
    }

    private static Released released(long term) {
        return new Released(term, 0, List.of());
    }
}
