package dev.tiffin.metadata.http;

import dev.tiffin.bus.Shedding;
import dev.tiffin.metadata.CachedReads;
import dev.tiffin.metadata.Writers;
import dev.tiffin.web.EarlyRefusal;
import dev.tiffin.web.Site;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.http.HttpMethod;
import java.util.List;

/** The routes of single customers, where an overload is refused ahead of the router. */
public final class ShedRoutes {
    private ShedRoutes() {}

    public static void mount(Site site, CachedReads reads, Writers writers, MeterRegistry meters) {
        for (String route : List.of(ReadRoutes.ALL, ReadRoutes.ONE)) {
            site.shed(new EarlyRefusal(HttpMethod.GET, route, Shedding.READS, reads::sheds, meters));
        }
        for (HttpMethod method : List.of(HttpMethod.PUT, HttpMethod.PATCH, HttpMethod.DELETE, HttpMethod.POST)) {
            String route = ReadRoutes.ONE + (method.equals(HttpMethod.POST) ? "/increment" : "");
            site.shed(new EarlyRefusal(method, route, Shedding.WRITES, customer -> writers.sheds(), meters));
        }
    }
}
