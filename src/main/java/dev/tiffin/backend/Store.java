package dev.tiffin.backend;

import dev.tiffin.config.Key;

/** The database that holds a node's state. Each feature has an adapter for each kind. */
public sealed interface Store extends AutoCloseable permits Sqlite, Dynamo {

    Key<String> TYPE = Key.oneOf("store.type", null, "sqlite", "dynamodb");

    @Override
    void close();
}
