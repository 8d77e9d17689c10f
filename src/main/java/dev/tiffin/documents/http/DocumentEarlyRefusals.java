package dev.tiffin.documents.http;

import dev.tiffin.documents.read.CachingCustomerReader;
import dev.tiffin.documents.write.WriterPool;
import dev.tiffin.platform.http.EarlyRefusal;
import dev.tiffin.platform.http.RouteTable;
import dev.tiffin.platform.limits.LoadShedders;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.http.HttpMethod;
import java.util.List;
import java.util.function.BiConsumer;

/** The routes of single customers, where an overload is refused ahead of the router. */
public final class DocumentEarlyRefusals {
    private DocumentEarlyRefusals() {}

    public static void mount(
            RouteTable routeTable, CachingCustomerReader reads, WriterPool writers, MeterRegistry meters) {
        for (String route : List.of(DocumentReadRoutes.ALL_DOCUMENTS, DocumentReadRoutes.ONE_DOCUMENT)) {
            routeTable.addEarlyRefusal(
                    new EarlyRefusal(HttpMethod.GET, route, LoadShedders.READS, reads::sheds, meters));
        }
        BiConsumer<HttpMethod, String> shedWrites = (method, route) -> routeTable.addEarlyRefusal(
                new EarlyRefusal(method, route, LoadShedders.WRITES, customer -> writers.sheds(), meters));
        for (HttpMethod method : List.of(HttpMethod.PUT, HttpMethod.PATCH, HttpMethod.DELETE)) {
            shedWrites.accept(method, DocumentReadRoutes.ONE_DOCUMENT);
        }
        for (String action : List.of("/increment", "/add", "/remove")) {
            shedWrites.accept(HttpMethod.POST, DocumentReadRoutes.ONE_DOCUMENT + action);
        }
    }
}
