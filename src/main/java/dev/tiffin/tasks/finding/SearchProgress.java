package dev.tiffin.tasks.finding;

/** Where a scan has stopped, and whether it has seen every task. */
record SearchProgress(SearchCursor cursor, boolean complete) {}
