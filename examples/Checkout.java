import dev.tiffin.api.Task;
import dev.tiffin.client.TiffinClient;
import food.Orders;
import food.Orders.Order;
import io.vertx.core.Vertx;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;

/** A service in a JVM of its own, which places two orders through a node's bridge. */
public final class Checkout {
    public static void main(String[] arguments) {
        Vertx vertx = Vertx.vertx();
        try {
            String url = System.getenv().getOrDefault("TIFFIN_URL", "http://127.0.0.1:8080");
            TiffinClient tiffin = TiffinClient.builder(vertx, url).build();

            List<Task<Order>> orders = Stream.of("1002", "1003")
                    .map(number -> Orders.PLACE
                            .task(new Order(number, "42", new BigDecimal("12.50")))
                            .withKey("42"))
                    .toList();
            List<String> ids = tiffin.tasks().submitAll(orders).await();
            System.out.println("Kafka has " + ids.size() + " orders.");

            tiffin.close().await();
        } finally {
            vertx.close().await();
        }
    }
}
