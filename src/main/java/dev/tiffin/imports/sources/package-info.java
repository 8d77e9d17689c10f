/** Finds the parts of an import in files, folders and S3, and reads them as one job. Only the command loads it. */
@NullMarked
package dev.tiffin.imports.sources;

import org.jspecify.annotations.NullMarked;
