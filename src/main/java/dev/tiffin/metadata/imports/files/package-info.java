/** Reads rows from files as people export them. The import route and the import command share it. */
@NullMarked
package dev.tiffin.metadata.imports.files;

import org.jspecify.annotations.NullMarked;
