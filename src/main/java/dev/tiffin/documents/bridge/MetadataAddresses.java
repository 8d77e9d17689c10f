package dev.tiffin.documents.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.documents.history.HistoryReader;
import dev.tiffin.documents.model.DocumentWriteJson;
import dev.tiffin.documents.model.DocumentWriteRequest;
import dev.tiffin.documents.model.HistoryRequest;
import dev.tiffin.documents.read.CustomerAccess;
import dev.tiffin.documents.read.CustomerLookup;
import dev.tiffin.documents.read.CustomerReader;
import dev.tiffin.documents.write.CustomerEraser;
import dev.tiffin.documents.write.WriterPool;
import dev.tiffin.platform.async.Futures;
import dev.tiffin.platform.auth.AccessScope;
import dev.tiffin.platform.auth.AuditLog;
import dev.tiffin.platform.auth.CallerIdentity;
import dev.tiffin.platform.bridge.BridgeAddresses;
import dev.tiffin.platform.bridge.BridgePeer;
import dev.tiffin.platform.calls.CallAddressNames;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.input.RequestLimits;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.limits.ReplyReservation;
import io.vertx.core.Future;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;

/** The {@code tiffin.metadata} addresses, for the bridge's sockets. */
public record MetadataAddresses(
        CustomerReader reads, HistoryReader history, WriterPool writers, CustomerEraser eraser, RequestLimits limits) {

    public void open(BridgeAddresses bridge) {
        bridge.openRead(
                        CallAddressNames.READ,
                        CustomerAccess.READERS.onAnyName(),
                        (body, caller, memory) -> read(body, caller))
                .openRead(CallAddressNames.LOOKUP, CustomerAccess.READERS.onAnyName(), this::lookup)
                .openRead(
                        CallAddressNames.HISTORY,
                        CustomerAccess.HISTORY_READERS,
                        (body, caller, memory) -> history.page(HistoryRequest.read(body, limits)))
                .open(CallAddressNames.ERASE, CustomerAccess.ERASERS, this::erase)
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

    private Future<byte[]> erase(JsonNode json, BridgePeer peer, CallerIdentity caller) {
        Future<byte[]> erased = Futures.attempt(() -> {
            String customerId = RequestField.root(json)
                    .object("customer_id")
                    .get("customer_id")
                    .id(limits);
            return auditedErasure(eraser, customerId, caller, peer.remoteAddress())
                    .map(done -> Json.bytes(CustomerEraser.reply(customerId)));
        });
        return erased.recover(failure -> Future.failedFuture(Problems.ofWrite(failure)));
    }

    /** The line spells the customer's id as it would be in a URL, so one search also finds the erasures over HTTP. */
    static Future<Void> auditedErasure(CustomerEraser eraser, String customerId, CallerIdentity caller, String from) {
        String action = CallAddressNames.ERASE + " "
                + URLEncoder.encode(customerId, UTF_8).replace("+", "%20");
        return eraser.erase(customerId, caller.authorName())
                .andThen(ended -> AuditLog.record(caller, from, action, ended));
    }

    private Future<byte[]> write(JsonNode json, CallerIdentity caller) {
        try {
            DocumentWriteRequest write = DocumentWriteJson.read(
                    json,
                    limits,
                    caller.authorName(),
                    (customerId, namespace) ->
                            reads.access().require(caller, AccessScope.METADATA_WRITE, customerId, namespace));
            reads.access().requireReadIfNeeded(caller, write);
            return writers.write(write).map(DocumentWriteRequest.Result::json);
        } catch (TiffinException e) {
            return Future.failedFuture(Problems.ofWrite(e));
        }
    }
}
