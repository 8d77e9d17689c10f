/** The nodes of a deployment, as they see each other through the store. */
@NullMarked
package dev.tiffin.fleet;

import org.jspecify.annotations.NullMarked;
