package dev.tiffin.tasks.batches;

import static dev.tiffin.tasks.batches.MemberOutcome.CANCELLED;
import static dev.tiffin.tasks.batches.MemberOutcome.DEAD;
import static dev.tiffin.tasks.batches.MemberOutcome.DONE;
import static dev.tiffin.tasks.batches.MemberOutcome.EXPIRED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tiffin.api.TiffinException;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class MemberSetTest {
    @Test
    void aMemberCountsOnceByItsBestOutcome() {
        MemberSet set = new MemberSet();

        assertThat(List.of(CANCELLED, CANCELLED, DEAD, EXPIRED, DONE, DEAD))
                .map(outcome -> set.add(EndedMember.of("a", outcome)))
                .containsExactly(true, false, true, false, true, false);
        assertThat(set.counts()).isEqualTo(new MemberCounts(1, 0, 0, 0));
    }

    @Test
    void membersThatShareTheirFirstEightBytesStayApart() {
        MemberSet set = new MemberSet();
        for (int i = 0; i < 100; i++) {
            set.add(new EndedMember(0, i << 3 | DEAD.rank));
        }

        assertThat(set.counts()).isEqualTo(new MemberCounts(0, 100, 0, 0));
    }

    @Test
    void anEndHasTheBytesThatTheFormatsPageGives() {
        MemberEnd end = new MemberEnd("b", EndedMember.of("abc", DEAD), 300);

        // The SHA-256 of "abc" starts with ba7816bf8f01cfea414140de.
        assertThat(HexFormat.of().formatHex(end.encode())).isEqualTo("01" + "ac02" + "0c" + "ba7816bf8f01cfea414140db");
        assertThat(MemberEnd.decode("b", end.encode())).isEqualTo(end);
        assertThatThrownBy(() -> MemberEnd.decode("b", new byte[] {2})).isInstanceOf(TiffinException.class);
        assertThatThrownBy(() -> MemberEnd.decode("b", new byte[] {1, 0, 1, 0}))
                .isInstanceOf(IllegalArgumentException.class);
    }
}
