/** The commands that call a running node. */
@NullMarked
package dev.tiffin.app.cli;

import org.jspecify.annotations.NullMarked;
