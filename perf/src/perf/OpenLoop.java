package perf;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.Map;
import java.util.Scanner;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;

/**
 * Reads random customers at a fixed rate, in a process of its own. Each read is timed from when it was due, so a stall
 * counts against every read that it held up. It is plain NIO, since a full client would cost more than nginx does.
 */
public final class OpenLoop {
    private static final int CONNECTIONS = 128;
    private static final int PATIENCE_MS = 30_000;

    private static final class Line {
        final ByteBuffer reply = ByteBuffer.allocate(8192);
        final SocketChannel socket;
        volatile long due;

        Line(SocketChannel socket) {
            this.socket = socket;
        }
    }

    private final BlockingQueue<Line> free = new ArrayBlockingQueue<>(CONNECTIONS);

    private OpenLoop() {}

    /** The harness's side. */
    static Map<String, Double> run(Child generator, String url, int rate, int seconds, int customers) throws Exception {
        generator.tell(URI.create(url).getPort(), rate, seconds, customers, Setup.TOKEN);
        Matcher line = generator.awaitLine("^nanos (\\d+) (\\d+) (\\d+)");
        return Map.of(
                "p50, ms", Long.parseLong(line.group(1)) / 1e6,
                "p99, ms", Long.parseLong(line.group(2)) / 1e6,
                "p99.9, ms", Long.parseLong(line.group(3)) / 1e6);
    }

    public static void main(String[] arguments) throws Exception {
        for (Scanner in = new Scanner(System.in, UTF_8); in.hasNext(); ) {
            long[] nanos = new OpenLoop().trial(in.nextInt(), in.nextInt(), in.nextInt(), in.nextInt(), in.next());
            Arrays.sort(nanos);
            System.out.printf(
                    "nanos %d %d %d%n",
                    nanos[nanos.length / 2], nanos[(int) (nanos.length * 0.99)], nanos[(int) (nanos.length * 0.999)]);
        }
    }

    /** The first half second, in which the server takes its new connections, doesn't count. */
    private long[] trial(int port, int rate, int seconds, int customers, String token) throws Exception {
        long[] nanos = new long[rate / 2 + rate * seconds];
        try (Selector selector = Selector.open()) {
            for (int i = 0; i < CONNECTIONS; i++) {
                Line line = new Line(SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port)));
                line.socket.configureBlocking(false).register(selector, SelectionKey.OP_READ, line);
                free.add(line);
            }
            FutureTask<Boolean> sending = new FutureTask<>(() -> send(nanos.length, rate, customers, token));
            Thread sender = new Thread(sending);
            sender.setDaemon(true);
            sender.start();
            for (int done = 0; done < nanos.length; ) {
                Benchmark.check(selector.select(PATIENCE_MS) > 0, "port %d fell silent", port);
                for (SelectionKey key : selector.selectedKeys()) {
                    Line line = (Line) key.attachment();
                    if (replied(line)) {
                        nanos[done++] = System.nanoTime() - line.due;
                        free.add(line);
                    }
                }
                selector.selectedKeys().clear();
            }
            sending.get();
            for (Line line : free) {
                line.socket.close();
            }
        }
        return Arrays.copyOfRange(nanos, rate / 2, nanos.length);
    }

    private boolean send(int total, int rate, int customers, String token) throws Exception {
        String rest = "/metadata HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer " + token + "\r\n\r\n";
        long start = System.nanoTime();
        for (long number = 0; number < total; number++) {
            long due = start + number * 1_000_000_000 / rate;
            String id = Customers.id(1 + ThreadLocalRandom.current().nextInt(customers));
            ByteBuffer request = ByteBuffer.wrap(("GET /v1/customers/" + id + rest).getBytes(ISO_8859_1));
            while (due - System.nanoTime() > 0) {
                LockSupport.parkNanos(due - System.nanoTime());
            }
            Line line = free.take();
            line.due = due;
            while (request.hasRemaining()) {
                line.socket.write(request);
            }
        }
        return true;
    }

    /** Whether the whole reply has come. It must be a 200 with a body of the usual size. */
    private static boolean replied(Line line) throws IOException {
        Benchmark.check(line.socket.read(line.reply) >= 0, "the server closed a connection");
        String text = new String(line.reply.array(), 0, line.reply.position(), ISO_8859_1);
        int body = text.indexOf("\r\n\r\n") + 4;
        if (body < 4) {
            return false;
        }
        // Tiffin and nginx differ in the name's letter case.
        int field = text.indexOf("ength: ") + 7;
        int length = Integer.parseInt(text, field, text.indexOf('\r', field), 10);
        Benchmark.check(text.startsWith("HTTP/1.1 200") && length > 900, "a read got %s", text);
        boolean whole = text.length() == body + length;
        if (whole) {
            line.reply.clear();
        }
        return whole;
    }
}
