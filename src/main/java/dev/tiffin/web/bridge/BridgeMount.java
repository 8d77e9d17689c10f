package dev.tiffin.web.bridge;

import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.handler.sockjs.SockJSHandler;
import io.vertx.ext.web.handler.sockjs.SockJSHandlerOptions;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The bridge on one {@code http} verticle, whose event loop owns this and its sockets. */
public final class BridgeMount {
    private final Vertx vertx;
    private final Bridge bridge;
    private final int messageLimit;
    private final Set<BridgeSocket> sockets = new HashSet<>();

    public BridgeMount(Vertx vertx, Bridge bridge, int messageLimit) {
        this.vertx = vertx;
        this.bridge = bridge;
        this.messageLimit = messageLimit;
    }

    public void on(Router router) {
        // WebSocket alone: the polling transports need sticky sessions, and can't push back on a fast sender.
        SockJSHandlerOptions options = new SockJSHandlerOptions().setInsertJSESSIONID(false);
        List.of("EVENT_SOURCE", "HTML_FILE", "JSON_P", "XHR").forEach(options::addDisabledTransport);
        router.route("/eventbus/*")
                .subRouter(SockJSHandler.create(vertx, options).socketHandler(socket -> {
                    BridgeSocket opened = new BridgeSocket(vertx, socket, bridge, messageLimit, sockets::remove);
                    sockets.add(opened);
                    opened.start();
                }));
    }

    /** Refuses new calls, and closes each socket once it has answered the ones that it took. */
    public void drain() {
        List.copyOf(sockets).forEach(BridgeSocket::drain);
    }
}
