/** Run-time settings, such as queues and namespaces: stored once for the fleet, and held by each node as snapshots. */
@NullMarked
package dev.tiffin.settings;

import org.jspecify.annotations.NullMarked;
