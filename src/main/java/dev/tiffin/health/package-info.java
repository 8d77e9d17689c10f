/** What each part of a node says of its own state. */
@NullMarked
package dev.tiffin.health;

import org.jspecify.annotations.NullMarked;
