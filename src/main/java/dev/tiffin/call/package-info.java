/** The caller's side of the bridge's messages, shared by the clients inside a node and in another JVM. Internal. */
@NullMarked
package dev.tiffin.call;

import org.jspecify.annotations.NullMarked;
