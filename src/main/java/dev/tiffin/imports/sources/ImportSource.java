package dev.tiffin.imports.sources;

import dev.tiffin.api.TiffinException;
import dev.tiffin.imports.model.SourceDigest;
import dev.tiffin.platform.json.Problems;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * The parts of an import, after each has been read through once. Their rows are numbered in the parts' order, so they can
 * be sent side by side and the later row still wins.
 *
 * @param digest of the rows alone, so that a copy of the export resumes its job
 * @param several whether more than one file was read, so that messages must say which they mean
 */
public record ImportSource(
        List<NumberedPart> parts, SourceDigest digest, List<String> notes, boolean several, int threads) {

    private record Checked(ImportPart part, long rows, byte[] digest, List<String> notes) {}

    /** Fails with a 400 for a fault of any whole part. {@code onChecked} runs after each, on any thread. */
    public static ImportSource check(
            List<SourceFile> files, ImportPart.Settings settings, int threads, Runnable onChecked) {
        boolean several = files.size() > 1;
        // A stray file must show before the others take minutes to read.
        List<ImportPart> opened = PartThreads.map(files, threads, file -> ImportPart.open(file, settings));
        List<Checked> checked = PartThreads.map(opened, threads, part -> {
            Checked result = check(part, several || !part.file().below().isEmpty());
            onChecked.run();
            return result;
        });
        List<NumberedPart> parts = new ArrayList<>();
        MessageDigest digest = DigestUtils.getSha256Digest();
        long rows = 0;
        for (Checked each : checked) {
            if (each.rows > 0) {
                parts.add(new NumberedPart(each.part, rows + 1, rows + each.rows));
                digest.update(each.digest);
                rows += each.rows;
            }
        }
        SourceDigest whole = new SourceDigest(HexFormat.of().formatHex(digest.digest()));
        return new ImportSource(parts, whole, notes(checked, several), several, threads);
    }

    public long rows() {
        return parts.isEmpty() ? 0 : parts.get(parts.size() - 1).lastRow();
    }

    /** Runs the step on several parts at once. The first failure stops the others. */
    public void forEachPart(Consumer<NumberedPart> step) {
        PartThreads.map(parts, threads, part -> {
            step.accept(part);
            return part;
        });
    }

    private static Checked check(ImportPart part, boolean needsName) {
        AtomicLong rows = new AtomicLong();
        MessageDigest digest = DigestUtils.getSha256Digest();
        try {
            List<String> notes = part.read(entry -> {
                rows.incrementAndGet();
                digest.update(entry.row().line());
            });
            return new Checked(part, rows.get(), digest.digest(), notes);
        } catch (TiffinException e) {
            String name = part.file().name();
            String cause = Problems.describe(e);
            throw !needsName || cause.startsWith(name) || cause.startsWith("cannot read ")
                    ? e
                    : new TiffinException(e.status(), name + ": " + e.getMessage());
        }
    }

    /** Each note once, however many parts have it. */
    private static List<String> notes(List<Checked> checked, boolean several) {
        Map<String, List<String>> partsByNote = new LinkedHashMap<>();
        for (Checked each : checked) {
            for (String note : several && each.rows == 0 ? List.of("It has no rows.") : each.notes) {
                partsByNote
                        .computeIfAbsent(note, absent -> new ArrayList<>())
                        .add(each.part.file().name());
            }
        }
        List<String> notes = new ArrayList<>();
        partsByNote.forEach((note, names) -> {
            String more = names.size() == 1 ? "" : " (and " + (names.size() - 1) + " more)";
            notes.add(several ? names.get(0) + more + ": " + note : note);
        });
        return notes;
    }
}
