/** The state port on SQLite. */
@NullMarked
package dev.tiffin.state.sqlite;

import org.jspecify.annotations.NullMarked;
