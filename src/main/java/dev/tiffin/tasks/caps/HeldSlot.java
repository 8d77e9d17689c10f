package dev.tiffin.tasks.caps;

import org.jspecify.annotations.Nullable;

/** The slot of an attempt that has ended, but whose handler may run on. It is free by {@code until}. */
public record HeldSlot(String name, @Nullable String group, long until) {}
