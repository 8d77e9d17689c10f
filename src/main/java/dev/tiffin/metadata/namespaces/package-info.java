/** Namespaces: their registry, their schemas' versions, their removal and the tasks that their changes start. */
@NullMarked
package dev.tiffin.metadata.namespaces;

import org.jspecify.annotations.NullMarked;
