/** The tasks that still lie in Kafka but must not run: those that were cancelled, and the originals of those run early. */
@NullMarked
package dev.tiffin.tasks.withdrawals;

import org.jspecify.annotations.NullMarked;
