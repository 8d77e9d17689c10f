import dev.tiffin.Tiffin;
import food.Loyalty;
import food.Orders;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.Vertx;
import java.nio.file.Path;

/** An application with a node inside it, which runs the example's handlers. */
public final class Shop extends VerticleBase {
    private Future<Tiffin> tiffin = Future.failedFuture("the shop has not started");

    @Override
    public Future<?> start() {
        tiffin = Tiffin.builder(vertx)
                .config(Path.of("examples", "shop.yaml"))
                .handlers(new Orders())
                .handlers(new Loyalty())
                .start();
        return tiffin.onSuccess(node -> System.out.println("The shop is open at " + node.url()));
    }

    @Override
    public Future<?> stop() {
        return tiffin.compose(Tiffin::close);
    }

    public static void main(String[] arguments) {
        Vertx vertx = Vertx.vertx();
        vertx.deployVerticle(new Shop())
                .onSuccess(shop -> Runtime.getRuntime()
                        .addShutdownHook(new Thread(() -> vertx.undeploy(shop).await())))
                .onFailure(failure -> {
                    System.err.println(failure.getMessage());
                    System.exit(1);
                });
    }
}
