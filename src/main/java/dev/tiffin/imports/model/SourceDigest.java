package dev.tiffin.imports.model;

import dev.tiffin.platform.json.Problems;

/** Stands for all the rows of a job. {@link RowChecksums} can't show a change in the rows that were not yet sent. */
public record SourceDigest(String digest) {
    /** A header, which a node of an older release ignores. It would refuse a query parameter. */
    public static final String HEADER = "Tiffin-Import-Digest";

    public static SourceDigest parse(String header) {
        if (!header.matches("[!-~]{1,128}")) {
            throw Problems.malformed(HEADER + " must be 1 to 128 ASCII characters, with no spaces");
        }
        return new SourceDigest(header);
    }

    /** Returns this, or fails with a 409. */
    public SourceDigest requireSame(String job, SourceDigest given) {
        if (!equals(given)) {
            throw Problems.conflict(
                    "the import " + Problems.quote(job) + " began with other rows: a part was added, "
                            + "removed or changed, or the options differ; resume it with the same files, or use a new job name");
        }
        return this;
    }
}
