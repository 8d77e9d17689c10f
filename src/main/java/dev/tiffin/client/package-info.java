/** Tiffin's clients for a service in another JVM. {@link TiffinClient} is the only supported class here. */
@NullMarked
package dev.tiffin.client;

import org.jspecify.annotations.NullMarked;
