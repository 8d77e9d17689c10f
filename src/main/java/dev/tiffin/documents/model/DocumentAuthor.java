package dev.tiffin.documents.model;

/**
 * Who wrote a version.
 *
 * @param by a token's name or a JWT's subject, or empty if the release that wrote the version didn't record it
 * @param job the import, or its undo, that wrote it for them, or else empty
 */
public record DocumentAuthor(String by, String job) {
    public static final DocumentAuthor UNKNOWN = new DocumentAuthor("", "");

    /** Every read of the document pays for these bytes. */
    private static final int MAX_NAME = 128;

    public DocumentAuthor {
        by = by.substring(0, by.offsetByCodePoints(0, Math.min(MAX_NAME, by.codePointCount(0, by.length()))));
    }

    /** The author of a direct write. */
    public static DocumentAuthor of(String by) {
        return new DocumentAuthor(by, "");
    }
}
