/** Named objects in S3 or in a directory, which change only by compare-and-set. */
@NullMarked
package dev.tiffin.backend.bucket;

import org.jspecify.annotations.NullMarked;
