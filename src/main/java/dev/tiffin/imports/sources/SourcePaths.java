package dev.tiffin.imports.sources;

import dev.tiffin.platform.json.Problems;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The files, folders and S3 prefixes that one import names. One thread uses it. */
public final class SourcePaths implements AutoCloseable {
    private static final Pattern ANY_URL = Pattern.compile("[a-z][a-z0-9]+://");

    private final List<String> paths;
    private final PartFilter filter;
    private final S3Connection.Options s3Options;
    private final LocalFiles local = new LocalFiles();

    /** Null until a path needs it. */
    private @Nullable S3Files s3;

    /** The files that hold rows, in the order of their paths and then of their names, and notes on the others. */
    public record Listing(List<SourceFile> parts, List<String> notes) {}

    /** @param excluded patterns of the files to leave out, with {@code *} and {@code ?} */
    public SourcePaths(List<String> paths, List<String> excluded, S3Connection.Options s3Options) {
        this.paths = paths;
        this.filter = new PartFilter(excluded, paths.size() == 1);
        this.s3Options = s3Options;
    }

    /** Standard input and pipes have no time of their own. */
    public boolean hasPipe() {
        return paths.stream().anyMatch(path -> !ANY_URL.matcher(path).lookingAt() && LocalFiles.isPipe(path));
    }

    /** Fails with a 400 if a path has no parts, or its files show that the export is not whole. */
    public Listing list() {
        List<SourceFile> all = new ArrayList<>();
        for (String path : paths) {
            List<SourceFile> found = find(path).stream()
                    .sorted(Comparator.comparing(SourceFile::name))
                    .toList();
            filter.requireFinishedExport(found);
            // A shell's * names the markers beside the parts too, so only a folder must have a part of its own.
            if (found.stream().noneMatch(file -> file.below().isEmpty() || filter.isPart(file))) {
                throw Problems.malformed(path + " has no files to import");
            }
            all.addAll(found);
            if (all.size() > SourceFile.MAX_FILES) {
                throw SourceFile.tooMany("the import");
            }
        }
        List<SourceFile> parts = all.stream().filter(filter::isPart).toList();
        requireDistinct(parts);
        RedshiftManifests.check(all.stream().filter(filter::isManifest).toList(), all, parts);
        List<String> notes = new ArrayList<>(filter.notes(all));
        notes.addAll(FolderFields.notes(parts));
        return new Listing(parts, notes);
    }

    /** Fails with a 409 if the paths no longer have exactly these parts, as when their writer had not finished. */
    public void requireUnchanged(Listing before) {
        Map<String, String> versions = new HashMap<>();
        before.parts.forEach(file -> versions.put(file.name(), file.version()));
        for (SourceFile file : list().parts) {
            String version = versions.remove(file.name());
            if (version == null) {
                throw Problems.conflict(
                        file.name() + " appeared while the others were being read; import them once they are complete");
            } else if (!version.equals(file.version())) {
                throw SourceFile.changed(file.name());
            }
        }
        if (!versions.isEmpty()) {
            throw SourceFile.changed(versions.keySet().iterator().next());
        }
    }

    private List<SourceFile> find(String path) {
        if (!ANY_URL.matcher(path).lookingAt()) {
            return local.list(path);
        }
        if (!path.startsWith("s3")) {
            throw Problems.malformed("cannot read " + path + ": only files, folders and s3:// paths can be imported");
        }
        if (s3 == null) {
            s3 = new S3Files(s3Options);
        }
        return s3.list(path);
    }

    private static void requireDistinct(List<SourceFile> parts) {
        Map<String, SourceFile> seen = new HashMap<>();
        for (SourceFile file : parts) {
            SourceFile same = seen.put(file.identity(), file);
            if (same != null) {
                throw Problems.malformed(file.name() + " would be read twice"
                        + (same.name().equals(file.name()) ? "" : ", also as " + same.name()) + "; name it once");
            }
        }
    }

    @Override
    public void close() {
        if (s3 != null) {
            s3.close();
        }
    }
}
