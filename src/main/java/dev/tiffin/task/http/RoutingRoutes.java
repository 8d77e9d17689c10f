package dev.tiffin.task.http;

import dev.tiffin.access.Scope;
import dev.tiffin.access.Who;
import dev.tiffin.settings.Catalog;
import dev.tiffin.task.core.Routing;
import dev.tiffin.web.Reply;
import dev.tiffin.web.Site;
import dev.tiffin.wire.Field;
import dev.tiffin.wire.Json;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import java.math.BigDecimal;
import java.util.Optional;

/** The routes for the rollout's percentages. Publishers poll them, so reads come from memory. */
public record RoutingRoutes(Catalog<Routing> catalog) {
    private static final String ENTRY = "celery";
    private static final int MAX_RULES = 2000;
    private static final int MAX_MATCH = 256;

    /** The rules are one item in the store. */
    private static final int MAX_BYTES = 256 << 10;

    private static final BigDecimal ALL = BigDecimal.valueOf(100);
    private static final Who READERS = Who.holding(
                    Scope.TASKS_SUBMIT, Scope.TASKS_WORK, Scope.QUEUES_MANAGE, Scope.OPS_READ)
            .onSome();

    public void mount(Site site) {
        site.get(
                        "/v1/routing",
                        READERS,
                        request -> Future.succeededFuture(Reply.ok(catalog.all().getOrDefault(ENTRY, Routing.NONE))))
                .put("/v1/routing", Who.holding(Scope.QUEUES_MANAGE), request -> {
                    Routing next = read(request.envelope("rules").get("rules"));
                    return catalog.update(ENTRY, stored -> Optional.of(next)).map(Reply.ok(next));
                });
    }

    private static Routing read(Field rules) {
        Routing routing = new Routing(rules.list(rule -> new Routing.Rule(
                rule.object("match", "percent").get("match").text(MAX_MATCH), percent(rule.get("percent")))));
        if (routing.rules().size() > MAX_RULES || Json.bytes(routing).length > MAX_BYTES) {
            throw Problems.tooLarge("there may be " + MAX_RULES + " rules, of " + MAX_BYTES + " bytes in all");
        }
        return routing;
    }

    private static BigDecimal percent(Field field) {
        BigDecimal percent = field.json().decimalValue();
        if (!field.json().isNumber() || percent.signum() < 0 || percent.compareTo(ALL) > 0) {
            throw field.refuse("must be a number from 0 to 100");
        }
        return percent;
    }
}
