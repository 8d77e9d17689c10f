/** The bytes of a file that is imported, wherever it is and however it is compressed. Only the command loads it. */
@NullMarked
package dev.tiffin.imports.files;

import org.jspecify.annotations.NullMarked;
