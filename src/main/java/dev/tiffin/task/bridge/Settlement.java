package dev.tiffin.task.bridge;

import dev.tiffin.api.TiffinException;
import dev.tiffin.task.core.Answer;
import dev.tiffin.task.core.Attempt;
import dev.tiffin.wire.Durations;
import dev.tiffin.wire.Field;
import dev.tiffin.wire.Limits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Applies a worker's results. One that is malformed costs the others nothing, and its refusal is the reply. */
record Settlement(BridgeWorker worker, Limits limits) {

    void apply(Field results) {
        List<TiffinException> refusals = new ArrayList<>();
        for (Field result : results.list(each -> each)) {
            try {
                settle(result);
            } catch (TiffinException e) {
                refusals.add(e);
            }
        }
        if (!refusals.isEmpty()) {
            throw refusals.get(0);
        }
    }

    private void settle(Field result) {
        result.object("delivery", "outcome", "result", "error", "delay");
        Attempt attempt = worker.find(result.get("delivery").text());
        Answer.Kind kind = result.get("outcome").oneOf(Answer.Kind.class);
        String error = result.get("error").optional(Field::text).orElse(null);
        Duration delay = result.get("delay")
                .optional(given -> given.duration(Duration.ZERO, Durations.MAX))
                .orElse(null);
        if (attempt == null) {
            return;
        }
        if (kind != Answer.Kind.DONE) {
            worker.answer(new Answer(attempt, kind, null, error, delay));
            return;
        }
        Field value = result.get("result");
        try {
            byte[] kept = attempt.task().tracked() && value.present()
                    ? value.checked(() -> limits.document("it", value.json()))
                    : null;
            worker.answer(new Answer(attempt, kind, kept, null, null));
        } catch (TiffinException unkept) {
            // The work is done, so running it again would be the greater harm.
            worker.answer(Answer.of(attempt, kind, unkept.getMessage()));
            throw unkept;
        }
    }
}
