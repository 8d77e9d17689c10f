package dev.tiffin.task.dispatch;

import dev.tiffin.task.Engine;
import dev.tiffin.task.Upkeep;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What a node's queues share beyond the engine.
 *
 * @param quarantine taken while a suspect runs in this JVM
 * @param weight what all the queues hold in memory
 */
record Shared(Engine engine, Upkeep upkeep, AtomicBoolean quarantine, AtomicLong weight) {
    long now() {
        return engine.clock().millis();
    }
}
