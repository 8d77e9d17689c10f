/** The routes under {@code /v1/namespaces}. */
@NullMarked
package dev.tiffin.metadata.namespaces.http;

import org.jspecify.annotations.NullMarked;
