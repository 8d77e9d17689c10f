package dev.tiffin.api;

/**
 * A set of task handlers. A jar given to {@code --handlers} names its modules in {@code
 * META-INF/services/dev.tiffin.api.HandlerModule}; an application that embeds Tiffin passes them to the builder.
 */
@FunctionalInterface
public interface HandlerModule {

    /** Called once as the node starts, off the event loops. The clients work from when the first task arrives. */
    void register(Handlers handlers) throws Exception;
}
