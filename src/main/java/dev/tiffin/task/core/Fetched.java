package dev.tiffin.task.core;

/** A task at its place in a partition. */
public record Fetched(long offset, TaskRecord task) {}
