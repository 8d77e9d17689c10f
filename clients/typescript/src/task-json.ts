import { randomUUID } from "node:crypto";
import { stringifyJson } from "./json.js";
import { refuseUnknown, toWireDuration } from "./options.js";
import type { ChainOptions, Debounce, NextTask, TaskInQueue, TaskOptions } from "./task.js";
import { withCurrentTrace } from "./tracing.js";

export function toTaskJson(name: string, payload: unknown, options: ChainOptions): string {
  const fields = toFields(name, payload, options);
  // A node would give a repeated submit a new id, and the caller would get that of the copy that never runs.
  fields.id ??= isRepeatable(options) ? randomUUID() : undefined;
  fields.headers = withCurrentTrace(options.headers);
  return stringifyJson(fields);
}

/** It gets no id and no trace here. The node derives both from what starts it. */
export function toNextFields(next: NextTask): object {
  const { queue, name, payload, ...options } = next as TaskInQueue;
  return { queue, ...toFields(name, payload, options) };
}

/** With `dedupeUntil`, the key may have lapsed by the time that a second copy would start. */
export function isRepeatable({ dedupeKey, dedupeUntil }: TaskOptions): boolean {
  return dedupeKey != null && dedupeUntil == null;
}

/**
 * What the task needs beyond its own queue: a fleet that has flow control, its batch, and the scopes of the queues that
 * follow. Tasks for which this is equal get a 403, a 404 or a 409 alike.
 */
export function needsOf(task: ChainOptions): string {
  const { priority, group, dedupeUntil, debounce, track, batch, then, onDead } = task;
  const plain = (group ?? dedupeUntil ?? debounce ?? batch ?? then ?? onDead) == null && !track;
  return plain && (priority ?? "normal") === "normal" ? "" : `${batch}${queuesAfter(task)}`;
}

function queuesAfter({ then, onDead }: ChainOptions): string {
  return [then, onDead].map((next) => (next ? ` ${(next as TaskInQueue).queue}${queuesAfter(next)}` : "")).join("");
}

export function fromPayloadJson(json: { readonly payload?: unknown; readonly payload_base64?: string }): unknown {
  return json.payload_base64 === undefined ? json.payload : Buffer.from(json.payload_base64, "base64");
}

function toFields(name: string, payload: unknown, options: ChainOptions) {
  const { id, key, dedupeKey, delay, runAt, expiresAt, timeout, maxAttempts, headers, ...flow } = options;
  const { dedupeUntil, debounce, priority, group, batch, track, then, onDead, ...rest } = flow;
  refuseUnknown(rest);
  const bytes = toBytes(payload);
  const untilEvent = dedupeUntil === "started" || dedupeUntil === "ended";
  return {
    name,
    payload: bytes ? undefined : payload,
    payload_base64: bytes?.toString("base64"),
    id,
    key,
    dedupe_key: dedupeKey,
    dedupe_until: untilEvent ? dedupeUntil : toWireDuration("dedupeUntil", dedupeUntil),
    debounce: debounce && toDebounceFields(debounce),
    priority,
    group,
    batch,
    track,
    delay: toWireDuration("delay", delay),
    run_at: runAt?.toISOString(),
    expires_at: expiresAt?.toISOString(),
    timeout: toWireDuration("timeout", timeout),
    max_attempts: maxAttempts,
    headers,
    then: then && toNextFields(then),
    on_dead: onDead && toNextFields(onDead),
  };
}

function toDebounceFields({ key, wait, maxWait, ...rest }: Debounce): object {
  refuseUnknown(rest);
  return { key, wait: toWireDuration("wait", wait), max_wait: toWireDuration("maxWait", maxWait) };
}

function toBytes(payload: unknown): Buffer | undefined {
  if (ArrayBuffer.isView(payload)) {
    return Buffer.from(payload.buffer, payload.byteOffset, payload.byteLength);
  }
  return payload instanceof ArrayBuffer ? Buffer.from(payload) : undefined;
}
