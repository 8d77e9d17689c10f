package dev.tiffin.documents.bridge;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.documents.model.DocumentWriteJson;
import dev.tiffin.documents.model.DocumentWriteRequest;
import dev.tiffin.documents.read.CustomerAccess;
import dev.tiffin.documents.read.CustomerLookup;
import dev.tiffin.documents.read.CustomerReader;
import dev.tiffin.documents.write.CustomerEraser;
import dev.tiffin.documents.write.WriterPool;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.auth.AccessScope;
import dev.tiffin.platform.auth.CallerIdentity;
import dev.tiffin.platform.bridge.BridgeAddresses;
import dev.tiffin.platform.calls.CallAddressNames;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.limits.ReplyReservation;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;

/** The {@code tiffin.metadata} addresses, for the bridge's sockets. */
public record MetadataAddresses(CustomerReader reads, WriterPool writers, CustomerEraser eraser, RequestLimits limits) {

    public void open(BridgeAddresses bridge) {
        bridge.openRead(
                        CallAddressNames.READ,
                        CustomerAccess.READERS.onAnyName(),
                        (body, caller, memory) -> read(body, caller))
                .openRead(CallAddressNames.LOOKUP, CustomerAccess.READERS.onAnyName(), this::lookup)
                .open(CallAddressNames.ERASE, CustomerAccess.ERASERS, (body, peer, caller) -> erase(body))
                .open(
                        CallAddressNames.WRITE,
                        CustomerAccess.WRITERS.on("namespace"),
                        (body, peer, caller) -> write(body, caller));
    }

    private Future<byte[]> read(JsonNode json, CallerIdentity caller) {
        RequestField body = RequestField.root(json).object("customer_id", "namespaces", "consistent");
        String customerId = body.get("customer_id").id(limits);
        Set<String> asked = CustomerReader.selection(body.get("namespaces"));
        Set<String> names = reads.access().readableAmong(caller, customerId, asked);
        return reads.read(customerId, consistent(body), asked).map(found -> found.json(names));
    }

    private Future<byte[]> lookup(JsonNode json, CallerIdentity caller, ReplyReservation memory) {
        RequestField body = RequestField.root(json).object("customer_ids", "namespaces", "consistent");
        return new CustomerLookup(reads, limits)
                .reply(body, consistent(body), caller, memory)
                .map(MetadataAddresses::join);
    }

    private static byte[] join(List<byte[]> parts) {
        ByteBuffer whole =
                ByteBuffer.allocate(parts.stream().mapToInt(part -> part.length).sum());
        parts.forEach(whole::put);
        return whole.array();
    }

    private static boolean consistent(RequestField body) {
        return body.get("consistent").optional(RequestField::bool).orElse(false);
    }

    private Future<byte[]> erase(JsonNode json) {
        Future<byte[]> erased = Futures.attempt(() -> {
            String customerId = RequestField.root(json)
                    .object("customer_id")
                    .get("customer_id")
                    .id(limits);
            return eraser.erase(customerId).map(done -> Json.bytes(CustomerEraser.reply(customerId)));
        });
        return erased.recover(failure -> Future.failedFuture(Problems.ofWrite(failure)));
    }

    private Future<byte[]> write(JsonNode json, CallerIdentity caller) {
        try {
            DocumentWriteRequest write = DocumentWriteJson.read(
                    json,
                    limits,
                    (customerId, namespace) ->
                            reads.access().require(caller, AccessScope.METADATA_WRITE, customerId, namespace));
            reads.access().requireReadIfNeeded(caller, write);
            return writers.write(write).map(DocumentWriteRequest.Result::json);
        } catch (TiffinException e) {
            return Future.failedFuture(Problems.ofWrite(e));
        }
    }
}
