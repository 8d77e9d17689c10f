package dev.tiffin.app;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.access.Who;
import dev.tiffin.settings.Catalog;
import dev.tiffin.web.Reply;
import dev.tiffin.web.Request;
import dev.tiffin.web.Site;
import dev.tiffin.wire.Json;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The routes that show a node's verticles, and show and change the fleet's numbers of them. */
record VerticleRoutes(Verticles verticles, Catalog<Scale> scales) {
    private static final String ONE = "/v1/verticles/{name}?role";

    private record Running(String name, int instances) {}

    private record Stored(String name, @Nullable Integer instances, Map<String, Integer> roles) {}

    void mount(Site site) {
        site.get("/v1/verticles?cursor&limit", Who.OPERATORS, this::running)
                .get("/v1/settings/verticles?cursor&limit", Who.OPERATORS, this::stored)
                .put(ONE, Who.ADMIN, this::scale)
                .delete(ONE, Who.ADMIN, this::reset);
    }

    private Future<Reply> running(Request request) {
        Map<String, Running> all = new HashMap<>();
        verticles.working().forEach((name, count) -> all.put(name, new Running(name, count)));
        return Future.succeededFuture(Reply.ok(request.page().from(all)));
    }

    private Future<Reply> stored(Request request) {
        Map<String, Stored> all = new HashMap<>();
        scales.all().forEach((name, scale) -> {
            if (scale.decides()) {
                all.put(name, new Stored(name, scale.instances(), scale.roles()));
            }
        });
        return Future.succeededFuture(Reply.ok(request.page().from(all)));
    }

    private Future<Reply> scale(Request request) {
        String name = name(request);
        int count = request.envelope("instances").get("instances").integer(1, Verticles.MAX_INSTANCES);
        ObjectNode reply = Json.object().put("name", name).put("instances", count);
        request.query("role").ifPresent(role -> reply.put("role", role));
        return change(name, role(request), count).map(Reply.ok(reply));
    }

    private Future<Reply> reset(Request request) {
        return change(name(request), role(request), null).map(Reply.empty(204));
    }

    private Future<Void> change(String name, @Nullable Role role, @Nullable Integer count) {
        return scales.update(
                        name, stored -> Optional.of(stored.orElse(Scale.UNSET).with(role, count)))
                .compose(stored -> verticles
                        .adjust()
                        .recover(failure -> Future.failedFuture(Problems.uncertain(
                                "the number is stored, but not in force here: " + Problems.describe(failure),
                                failure))));
    }

    private static String name(Request request) {
        String name = request.path("name");
        if (!Verticles.NAMES.contains(name)) {
            throw Problems.unknown("there is no verticle " + Problems.quote(name) + "; there are "
                    + String.join(", ", Verticles.NAMES));
        }
        return name;
    }

    private static @Nullable Role role(Request request) {
        return request.query("role")
                .map(word -> Stream.of(Role.API, Role.WORKER)
                        .filter(role -> role.word().equals(word))
                        .findAny()
                        .orElseThrow(
                                () -> Problems.malformed("?role must be api or worker, not " + Problems.quote(word))))
                .orElse(null);
    }
}
