package dev.tiffin.imports.sources;

import dev.tiffin.platform.json.Problems;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;

/**
 * Tells an export's parts from the files that its writer leaves beside them.
 *
 * @param onePath a file that is named alone is a part, whatever it is called
 */
record PartFilter(List<String> excluded, boolean onePath) {
    private static final int NAMES_SHOWN = 3;

    /** Checksums, manifests, folder markers, and the rejects of an earlier import. */
    private static final Pattern NO_ROWS = Pattern.compile("(?is).*(\\.(crc|md5|sha1|sha256|sha512)|manifest"
            + "|\\.manifest\\.json|_\\$folder\\$|\\.rejects\\.ndjson)|manifest\\.json|(md5|sha\\d+)sums(\\.txt)?");

    private static final Pattern UNFINISHED = Pattern.compile("(^|/)(_temporary|\\.spark-staging[^/]*)/");
    private static final Pattern TABLE_LOG =
            Pattern.compile("(^|/)(_delta_log/|\\.hoodie/|metadata/[^/]*\\.metadata\\.json$)");

    boolean isPart(SourceFile file) {
        if (isExcluded(file)) {
            return false;
        }
        String name = file.fileName();
        if (!file.below().isEmpty()) {
            return !NO_ROWS.matcher(name).matches()
                    && Stream.of(file.below().split("/")).noneMatch(PartFilter::isHidden);
        }
        return onePath
                || !(NO_ROWS.matcher(name).matches()
                        || (isHidden(name) && PartFormats.byName(name).isEmpty()));
    }

    boolean isManifest(SourceFile file) {
        return file.fileName().endsWith("manifest") && !isPart(file) && !isExcluded(file);
    }

    /** Spark's rule, under which {@code _day=1} is a folder of parts. */
    private static boolean isHidden(String name) {
        return name.startsWith(".") || (name.startsWith("_") && !name.contains("="));
    }

    private boolean isExcluded(SourceFile file) {
        return excluded.stream()
                .anyMatch(pattern -> FilenameUtils.wildcardMatch(file.fileName(), pattern)
                        || FilenameUtils.wildcardMatch(file.below(), pattern));
    }

    /** Fails with a 400 if the files of one path are not, or not yet, the rows that their writer meant. */
    void requireFinishedExport(List<SourceFile> files) {
        Set<String> names = files.stream().map(SourceFile::name).collect(Collectors.toSet());
        for (SourceFile file : files) {
            if (file.below().isEmpty() || isExcluded(file)) {
                continue;
            }
            // A shell's * may have named the telling folder itself.
            String path = FilenameUtils.getName(FilenameUtils.getPathNoEndSeparator(file.above())) + "/" + file.below();
            if (TABLE_LOG.matcher(path).find()) {
                throw Problems.malformed(file.name() + " shows a Delta, Hudi or Iceberg table, whose files include "
                        + "deleted and replaced rows; export the table to plain files");
            }
            boolean uncommitted = file.fileName().startsWith("_started_")
                    && !names.contains(file.name().replaceFirst("_started_([^/]*)$", "_committed_$1"));
            if (uncommitted || UNFINISHED.matcher(path).find()) {
                throw Problems.malformed(file.name() + " shows that the export is still being written, or failed; "
                        + "import it once it is complete, or leave that file out with --exclude");
            }
        }
    }

    /** Names what is left out, first whatever looks like rows. */
    List<String> notes(List<SourceFile> files) {
        List<SourceFile> others = files.stream()
                .filter(file -> !isPart(file))
                .sorted(Comparator.comparing(
                        (SourceFile file) -> PartFormats.byName(file.name()).isEmpty()))
                .toList();
        if (others.isEmpty()) {
            return List.of();
        }
        return List.of("Left out: "
                + others.stream().limit(NAMES_SHOWN).map(SourceFile::name).collect(Collectors.joining(", "))
                + (others.size() > NAMES_SHOWN ? " and " + (others.size() - NAMES_SHOWN) + " more." : "."));
    }
}
