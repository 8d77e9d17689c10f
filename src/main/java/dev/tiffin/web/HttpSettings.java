package dev.tiffin.web;

import dev.tiffin.config.Config;
import dev.tiffin.config.Key;
import dev.tiffin.config.StartupException;
import dev.tiffin.wire.Problems;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;

/** Where the server listens. */
public record HttpSettings(String host, int port) {
    private static final Key<String> HOST = Key.text("http.host", "127.0.0.1");
    public static final Key<Integer> PORT = Key.integer("http.port", 8080, 0, 65_535);

    public static final List<Key<?>> KEYS = List.of(HOST, PORT);

    /** Blocks while it resolves the host. */
    public static HttpSettings from(Config config) {
        String host = config.get(HOST);
        try {
            InetAddress address = InetAddress.getByName(host);
            return new HttpSettings(address.getHostAddress(), config.get(PORT));
        } catch (UnknownHostException e) {
            throw new StartupException(
                    "http.host " + Problems.quote(host) + " is not an address that this machine knows", e);
        }
    }

    /** Whether other machines can reach it. */
    public boolean exposed() {
        return !host.startsWith("127.") && !host.equals("0:0:0:0:0:0:0:1");
    }

    String url(String scheme, int actualPort) {
        return scheme + "://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + actualPort;
    }
}
