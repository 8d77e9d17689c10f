package food;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tiffin.api.Document;
import dev.tiffin.api.HandlerModule;
import dev.tiffin.api.Handlers;
import dev.tiffin.api.MetadataClient;
import dev.tiffin.api.Outcome;
import dev.tiffin.api.TaskType;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Map;

/** Sets a customer's tier whenever their {@code orders} document changes. */
public final class Loyalty implements HandlerModule {
    public record Change(@JsonProperty("customer_id") String customer, long version, boolean deleted) {}

    public record Totals(int count) {}

    private static final TaskType<Change> REVIEW = TaskType.of("loyalty", "review", Change.class);

    @Override
    public void register(Handlers node) {
        node.handle(REVIEW, delivery -> review(node.metadata(), delivery.payload(), delivery.attempt()));
    }

    /** Changes may repeat or come out of order, so the tier follows from the document as it is now. */
    private static Future<Outcome> review(MetadataClient metadata, Change change, int attempt) {
        return metadata.read(change.customer(), "orders").compose(customer -> {
            Document orders = customer.namespaces().get("orders");
            // The task can overtake the news of its change to this node's cache, which takes up to a second.
            boolean behind = orders == null ? !change.deleted() && attempt == 1 : orders.version() < change.version();
            if (behind) {
                return Future.succeededFuture(Outcome.retry("the change is not visible yet", Duration.ofSeconds(1)));
            }
            if (orders == null) {
                return metadata.delete(change.customer(), "loyalty").map(Outcome.done());
            }
            int count = orders.as(Totals.class).count();
            String tier = count >= 10 ? "gold" : count >= 3 ? "silver" : "bronze";
            return metadata.put(change.customer(), "loyalty", Map.of("tier", tier))
                    .map(written -> {
                        System.out.println(
                                "Customer " + change.customer() + " is " + tier + " at order " + count + ".");
                        return Outcome.done();
                    });
        });
    }
}
