/** JSON Schema: compiling, checking a document within a budget, and comparing two versions. */
@NullMarked
package dev.tiffin.metadata.namespaces.core;

import org.jspecify.annotations.NullMarked;
