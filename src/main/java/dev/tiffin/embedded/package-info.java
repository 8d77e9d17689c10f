/** The in-process Kafka broker of {@code tiffin dev} and the tests. */
@NullMarked
package dev.tiffin.embedded;

import org.jspecify.annotations.NullMarked;
