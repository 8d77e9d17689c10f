/** What the task engine keeps in the store. Everything here is safe on any thread. */
@NullMarked
package dev.tiffin.task.state;

import org.jspecify.annotations.NullMarked;
