package dev.tiffin.metadata.core;

/** Where a document lives: the key of an item. */
public record Place(String customerId, String namespace) {}
