/** Runs queues on this node. All of a queue's state belongs to its mailbox, which the dispatcher verticles take in turn. */
@NullMarked
package dev.tiffin.task.dispatch;

import org.jspecify.annotations.NullMarked;
