package dev.tiffin.metadata.bridge;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.bus.Futures;
import dev.tiffin.call.Calls;
import dev.tiffin.metadata.Reads;
import dev.tiffin.metadata.Writers;
import dev.tiffin.metadata.core.Edit;
import dev.tiffin.metadata.core.Precondition;
import dev.tiffin.metadata.core.Write;
import dev.tiffin.web.bridge.Bridge;
import dev.tiffin.wire.Field;
import dev.tiffin.wire.Json;
import dev.tiffin.wire.Limits;
import dev.tiffin.wire.Names;
import dev.tiffin.wire.Problems;
import io.vertx.core.Future;
import java.util.Set;

/** {@code tiffin.metadata.read} and {@code .write}, for the bridge's sockets and for Java code inside the node. */
public record MetadataAddresses(Reads reads, Writers writers, Limits limits) implements Calls {

    public void open(Bridge bridge) {
        bridge.open(READ, (body, peer) -> read(body)).open(WRITE, (body, peer) -> write(body));
    }

    @Override
    public Future<JsonNode> call(String address, JsonNode body) {
        return Futures.attempt(() -> address.equals(READ) ? read(body) : write(body))
                .map(Json::parse);
    }

    private Future<byte[]> read(JsonNode json) {
        Field body = Field.root(json).object("customer_id", "namespaces", "consistent");
        Set<String> names = Reads.selection(body.get("namespaces"));
        return reads.read(
                        body.get("customer_id").id(limits),
                        body.get("consistent").optional(Field::bool).orElse(false))
                .map(found -> found.json(names));
    }

    private Future<byte[]> write(JsonNode json) {
        try {
            return writers.write(parse(json)).map(Write.Result::json);
        } catch (TiffinException e) {
            return Future.failedFuture(Problems.ofWrite(e));
        }
    }

    private Write parse(JsonNode json) {
        Field body = Field.root(json).object("customer_id", "namespace", "op", "data", "if_match", "idempotency_key");
        Edit.Op op = body.get("op").oneOf(Edit.Op.class);
        Field data = body.get("data");
        // A document may be null, so only a missing field is missing.
        if (op == Edit.Op.DELETE ? data.present() : data.json().isMissingNode()) {
            throw data.refuse(op == Edit.Op.DELETE ? "has no meaning in a delete" : "is required");
        }
        return new Write(
                body.get("customer_id").id(limits),
                Names.check("namespace", body.get("namespace").text()),
                Edit.of(op, data.json(), limits),
                body.get("if_match").optional(MetadataAddresses::precondition).orElse(Precondition.NONE),
                body.get("idempotency_key").optional(key -> key.id(limits)).orElse(null));
    }

    private static Precondition precondition(Field ifMatch) {
        return ifMatch.json().isTextual()
                ? Precondition.ifMatch(ifMatch.text())
                : Precondition.version(ifMatch.whole(0, Long.MAX_VALUE));
    }
}
