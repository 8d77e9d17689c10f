package dev.tiffin.web.bridge;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.bus.Futures;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/** The addresses that are open to bridge clients. It is filled before the server starts, and then only read. */
public final class Bridge {

    /** Answers on the socket's event loop, with JSON. It refuses by throwing or failing a {@code TiffinException}. */
    @FunctionalInterface
    public interface Consumer {
        Future<byte[]> answer(JsonNode body, Peer peer);
    }

    private final Map<String, Consumer> addresses = new ConcurrentHashMap<>();

    /** Opens an address that only a socket can use. */
    public Bridge open(String address, Consumer consumer) {
        addresses.put(address, consumer);
        return this;
    }

    Future<byte[]> call(String address, JsonNode body, Peer peer) {
        Consumer consumer = addresses.get(address);
        if (consumer == null) {
            return Future.failedFuture(Problems.unknown("the address " + Problems.quote(address)
                    + " is not open; these are: " + String.join(", ", new TreeSet<>(addresses.keySet()))));
        }
        return Futures.attempt(() -> consumer.answer(body, peer));
    }
}
