package dev.tiffin.tasks.finding;

import dev.tiffin.platform.json.Problems;
import dev.tiffin.tasks.model.BinaryReader;
import dev.tiffin.tasks.model.BinaryWriter;
import dev.tiffin.tasks.model.TaskRecord;
import java.util.Base64;

/** Names one submit or redrive of a task's id. Its place and offset say where to look first, since it may have moved on. */
public record TaskRef(long token, long submittedAt, long place, long offset) {
    private static final int VERSION = 1;

    public static TaskRef of(TaskRecord task, long place, long offset) {
        return new TaskRef(task.history().token(), task.history().submittedAt(), place, offset);
    }

    public static TaskRef parse(String text) {
        try {
            BinaryReader in = new BinaryReader(Base64.getUrlDecoder().decode(text));
            int version = in.varintAsInt();
            TaskRef ref = new TaskRef(in.fixedLong(), in.varintAsLong(), in.fixedLong(), in.varintAsLong());
            if (version == VERSION && in.remaining() == 0) {
                return ref;
            }
        } catch (IllegalArgumentException e) {
            // The same fault as below.
        }
        throw Problems.malformed("the ref " + Problems.quote(text) + " is not one that a list of waiting tasks gave");
    }

    public String text() {
        BinaryWriter out = new BinaryWriter();
        out.varint(VERSION);
        out.fixedLong(token);
        out.varint(submittedAt);
        out.fixedLong(place);
        out.varint(offset);
        return Base64.getUrlEncoder().withoutPadding().encodeToString(out.bytes());
    }

    public boolean names(TaskRecord task) {
        return task.history().token() == token && task.history().submittedAt() == submittedAt;
    }
}
