package food;

import dev.tiffin.api.HandlerModule;
import dev.tiffin.api.Handlers;
import dev.tiffin.api.Outcome;
import dev.tiffin.api.TaskType;
import dev.tiffin.api.WriteOption;
import java.math.BigDecimal;
import java.util.Map;

/** Counts each order in its customer's {@code orders} document. */
public final class Orders implements HandlerModule {
    public record Order(String number, String customer, BigDecimal total) {}

    public static final TaskType<Order> PLACE = TaskType.of("orders", "place", Order.class);

    @Override
    public void register(Handlers node) {
        node.handle(PLACE, delivery -> {
            Order order = delivery.payload();
            // A task can run twice after a crash. With this key the order still counts once.
            WriteOption once = WriteOption.idempotencyKey(order.number());
            return node.metadata()
                    .increment(order.customer(), "orders", Map.of("/count", 1, "/spent", order.total()), once)
                    .map(written -> Outcome.done());
        });
    }
}
