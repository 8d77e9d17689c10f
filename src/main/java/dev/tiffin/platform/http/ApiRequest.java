package dev.tiffin.platform.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tiffin.api.TiffinException;
import dev.tiffin.platform.auth.CallerIdentity;
import dev.tiffin.platform.input.ETagCondition;
import dev.tiffin.platform.input.Page;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.json.Durations;
import dev.tiffin.platform.json.Problems;
import dev.tiffin.platform.limits.ReplyReservation;
import io.vertx.core.MultiMap;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A request whose body has arrived whole. Its readers refuse what is malformed with a 400. */
public final class ApiRequest {
    private static final int DEFAULT_PAGE = 100;
    private static final int MAX_PAGE = 1000;
    /** No stored key is longer, and DynamoDB refuses to start a page from one that is. */
    private static final int MAX_KEY_BYTES = 1000;

    private final Map<String, String> path;
    private final MultiMap query;
    private final MultiMap headers;
    private final RequestBodyReader.Body body;
    private final CallerIdentity caller;
    private final ReplyReservation replyMemory;

    public ApiRequest(
            Map<String, String> path,
            MultiMap query,
            MultiMap headers,
            RequestBodyReader.Body body,
            CallerIdentity caller,
            ReplyReservation replyMemory) {
        this.path = path;
        this.query = query;
        this.headers = headers;
        this.body = body;
        this.caller = caller;
        this.replyMemory = replyMemory;
    }

    /** Only a route that {@linkplain RouteTable.Route#readOnly reads} may use it. */
    public ReplyReservation replyMemory() {
        return replyMemory;
    }

    /** It has passed the route's access rule. */
    public CallerIdentity caller() {
        return caller;
    }

    /** A path parameter, decoded. */
    public String path(String name) {
        return requireNonNull(path.get(name), name);
    }

    public Optional<String> query(String name) {
        return Optional.ofNullable(query.get(name));
    }

    /** A query parameter that is {@code true} or {@code false}, and false if absent. */
    public boolean flag(String name) {
        String value = query(name).orElse("false");
        if (!value.equals("true") && !value.equals("false")) {
            throw Problems.malformed("?" + name + " must be true or false, not " + Problems.quote(value));
        }
        return value.equals("true");
    }

    public Optional<Long> wholeNumber(String name, long min, long max) {
        return query(name).map(text -> {
            if (!text.matches("[0-9]{1,18}") || Long.parseLong(text) < min || Long.parseLong(text) > max) {
                throw Problems.malformed("?" + name + " must be a whole number from " + min + " to " + max + ", not "
                        + Problems.quote(text));
            }
            return Long.valueOf(text);
        });
    }

    public Optional<Duration> duration(String name, Duration max) {
        return query(name).map(text -> {
            Duration duration;
            try {
                duration = Durations.parse(text);
            } catch (IllegalArgumentException e) {
                throw Problems.malformed("?" + name + " " + e.getMessage());
            }
            if (duration.compareTo(max) > 0) {
                throw Problems.malformed("?" + name + " must be from 0s to " + Durations.format(max));
            }
            return duration;
        });
    }

    /** From {@code ?cursor} and {@code ?limit}. */
    public Page.Query page() {
        Page.Query page = Page.Query.of(query.get("cursor"), pageLimit());
        if (page.after() != null && page.after().getBytes(UTF_8).length > MAX_KEY_BYTES) {
            throw Problems.malformed("the cursor is longer than any that a list gives as 'next'");
        }
        return page;
    }

    public int pageLimit() {
        return wholeNumber("limit", 1, MAX_PAGE).map(Long::intValue).orElse(DEFAULT_PAGE);
    }

    public Optional<String> header(String name) {
        List<String> values = headers.getAll(name);
        return values.isEmpty() ? Optional.empty() : Optional.of(String.join(", ", values));
    }

    /** From {@code If-Match} and {@code If-None-Match}, for a change to a run-time setting. */
    public ETagCondition condition() {
        return ETagCondition.from(this::header);
    }

    /** The body as it was sent, still in any {@code Content-Encoding}. */
    public byte[] bytes() {
        return body.bytes();
    }

    /** The body as JSON, whatever its content type says. */
    public JsonNode json() {
        header("Content-Encoding")
                .filter(encoding -> !encoding.equalsIgnoreCase("identity"))
                .ifPresent(encoding -> {
                    throw new TiffinException(
                            415, "this route takes no Content-Encoding, but got " + Problems.quote(encoding));
                });
        return body.json();
    }

    /** The body as an object with no fields but these. */
    public RequestField envelope(String... known) {
        return RequestField.root(json()).object(known);
    }
}
