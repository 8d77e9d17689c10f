import { setTimeout as sleep } from "node:timers/promises";
import { type BridgeConnection, ConnectionLost } from "../bridge/connection.js";
import type { NodeEndpoint } from "../bridge/endpoint.js";
import type { TiffinError } from "../errors.js";
import { type Batch, CallBatcher, mayBePartlyAtFault } from "./batcher.js";
import { type CallRequest, PendingCall } from "./pending-call.js";
import { Reconnector } from "./reconnector.js";

const RETRY_PAUSE_MS = 200;

export interface ClientSettings {
  readonly endpoint: NodeEndpoint;
  readonly deadlineMs: number;
  warn(message: string, cause?: unknown): void;
}

/** Holds a client's calls until they are answered or overdue, and decides which may be sent again. */
export class CallOutbox {
  readonly #deadlineMs: number;
  readonly #reconnector: Reconnector;
  readonly #batchers = new Map<string, CallBatcher>();
  /** With the function that ends each early. */
  readonly #openCalls = new Map<PendingCall, (reason: string) => void>();
  #flushDue = false;
  #onIdle: (() => void) | undefined;

  constructor({ endpoint, deadlineMs, warn }: ClientSettings) {
    this.#deadlineMs = deadlineMs;
    this.#reconnector = new Reconnector(endpoint, {
      changed: () => this.#flushSoon(),
      denied: (refusal) => this.#failWaiting(refusal),
      warn,
    });
  }

  /** A `signal` fails the call early. `onEnd` runs once the call has ended, before its caller hears of it. */
  send(request: CallRequest, bytes: number, onEnd: () => void, signal?: AbortSignal): Promise<unknown> {
    const route = request.submit ? `queue ${request.submit.queue}` : request.address;
    const batcher = this.#batchers.get(route) ?? new CallBatcher(request.submit?.queue);
    this.#batchers.set(route, batcher);
    const giveUp = (message: string) => {
      batcher.remove(call);
      call.fail({ status: 503, message });
    };
    const abort = () => giveUp("the call was aborted");
    const call = new PendingCall(request, bytes, () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
      this.#openCalls.delete(call);
      onEnd();
      this.#flushSoon();
    });
    const limitMs = this.#limitMs(call);
    // The immediate lets a reply that came while the event loop was blocked be read first.
    const timer = setTimeout(
      () => setImmediate(() => giveUp(`${this.#reconnector.describeWait()} within ${limitMs} ms`)),
      limitMs,
    );
    signal?.addEventListener("abort", abort);
    this.#openCalls.set(call, giveUp);
    batcher.add(call);
    this.#flushSoon();
    return call.reply;
  }

  /** Ends the waits, and lets the other calls finish. */
  async close(): Promise<void> {
    for (const [call, giveUp] of this.#openCalls) {
      if (call.request.waitUntil !== undefined) {
        giveUp("this client is closed");
      }
    }
    await new Promise<void>((resolve) => {
      this.#onIdle = resolve;
      this.#flushSoon();
    });
    await this.#reconnector.close();
  }

  #limitMs({ request: { waitUntil = 0 }, startedAt }: PendingCall): number {
    return this.#deadlineMs + Math.max(0, Math.ceil(waitUntil - startedAt));
  }

  /** Waits for the other calls of this turn of the event loop, so that they share a frame. */
  #flushSoon(): void {
    if (!this.#flushDue) {
      this.#flushDue = true;
      setImmediate(() => this.#flush());
    }
  }

  #flush(): void {
    this.#flushDue = false;
    if (this.#openCalls.size === 0) {
      this.#onIdle?.();
    }
    // One frame from each batcher in turn, so that a flood of reads can't keep a submit waiting.
    for (let sent = true; sent; ) {
      sent = false;
      for (const [route, batcher] of [...this.#batchers]) {
        const connection = batcher.isReady ? this.#reconnector.writable() : undefined;
        if (connection) {
          void this.#transmit(connection, batcher, batcher.nextBatch());
          sent = true;
          // It goes last, since the connection may have room for only one frame at the next flush.
          this.#batchers.delete(route);
          this.#batchers.set(route, batcher);
        } else if (batcher.isIdle) {
          this.#batchers.delete(route);
        }
      }
    }
  }

  async #transmit(connection: BridgeConnection, batcher: CallBatcher, batch: Batch): Promise<void> {
    for (const call of batch) {
      call.markSent();
    }
    const { address, waitUntil } = batch[0].request;
    try {
      const reply = await connection.send(
        address,
        batcher.body(batch),
        this.#limitMs(batch[0]),
        waitUntil !== undefined,
      );
      this.#reconnector.backoff.reset();
      batcher.answer(batch, reply);
    } catch (failure) {
      if (failure instanceof ConnectionLost) {
        this.#lost(batch, failure);
      } else {
        await this.#refused(batcher, batch, failure as TiffinError);
      }
    }
    batcher.frameReturned(batch);
    this.#flushSoon();
  }

  #lost(batch: Batch, { maybeTaken, message }: ConnectionLost): void {
    for (const call of batch) {
      call.markReturned(maybeTaken);
      if (maybeTaken && !call.request.repeatable) {
        call.fail({ status: 503, message: `the connection ended before the answer: ${message}` });
      }
    }
  }

  async #refused(batcher: CallBatcher, batch: Batch, refusal: TiffinError): Promise<void> {
    const { status, outcome } = refusal;
    const safe = outcome === undefined ? status < 500 : outcome === "not_stored";
    for (const call of batch) {
      call.markReturned(!safe);
    }
    if (safe && mayBePartlyAtFault(batch, status)) {
      batcher.halveBatches(batch);
      return;
    }
    // A node that is stopping or briefly cut off is tried again. Late in a call's time it isn't, because the deadline
    // would then turn a sure "not stored" into "unknown".
    for (const call of batch) {
      if (!safe || status !== 503 || performance.now() - call.startedAt > this.#limitMs(call) - this.#deadlineMs / 2) {
        call.fail(refusal);
      }
    }
    if (batch.some((call) => !call.ended)) {
      await sleep(RETRY_PAUSE_MS);
    }
  }

  #failWaiting(refusal: TiffinError): void {
    for (const batcher of this.#batchers.values()) {
      for (const call of batcher.removeAll()) {
        call.fail(refusal);
      }
    }
  }
}
