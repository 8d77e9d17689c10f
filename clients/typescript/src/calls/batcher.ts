import { BATCH_BYTES, BATCH_ENTRIES } from "../bridge/connection.js";
import { BAD_CONTENT } from "../errors.js";
import type { PendingCall } from "./pending-call.js";

export type Batch = [PendingCall, ...PendingCall[]];

const UNMET_NEED: ReadonlySet<number> = new Set([403, 404, 409]);

/** Whether a frame's refusal may be due to only some of its calls. */
export function mayBePartlyAtFault(batch: Batch, status: number): boolean {
  const needs = batch[0].request.submit?.needs;
  return UNMET_NEED.has(status)
    ? batch.some((call) => call.request.submit?.needs !== needs)
    : batch.length > 1 && BAD_CONTENT.has(status);
}

/**
 * The calls that wait for one address and, if they are submits, one queue. A queue has one frame out at a time, so a
 * frame that comes back can be split or sent again without being overtaken. What gathers meanwhile is the next batch.
 */
export class CallBatcher {
  readonly #queue: string | undefined;
  readonly #waiting: PendingCall[] = [];
  #callsPerFrame = BATCH_ENTRIES;
  #framesOut = 0;

  constructor(queue: string | undefined) {
    this.#queue = queue;
  }

  get isReady(): boolean {
    return this.#waiting.length > 0 && (this.#queue === undefined || this.#framesOut === 0);
  }

  get isIdle(): boolean {
    return this.#waiting.length === 0 && this.#framesOut === 0;
  }

  add(call: PendingCall): void {
    this.#waiting.push(call);
  }

  remove(call: PendingCall): void {
    const index = this.#waiting.indexOf(call);
    if (index >= 0) {
      this.#waiting.splice(index, 1);
    }
  }

  removeAll(): PendingCall[] {
    return this.#waiting.splice(0);
  }

  /** The calls of the next frame. Call it only when `isReady`, and call `frameReturned` once that frame ends. */
  nextBatch(): Batch {
    this.#framesOut++;
    let calls = 0;
    let tasks = 0;
    let bytes = 0;
    for (const call of this.#waiting) {
      tasks += call.request.submit?.tasks ?? Number.POSITIVE_INFINITY;
      bytes += call.bytes;
      if (calls > 0 && (calls >= this.#callsPerFrame || tasks > BATCH_ENTRIES || bytes > BATCH_BYTES)) {
        break;
      }
      calls++;
    }
    return (calls === 1 ? [this.#waiting.shift()] : this.#waiting.splice(0, calls)) as Batch;
  }

  /** Puts those of the frame's calls that have not ended before all later ones. */
  frameReturned(batch: Batch): void {
    this.#framesOut--;
    this.#waiting.unshift(...batch.filter((call) => !call.ended));
  }

  body(batch: Batch): string {
    if (this.#queue !== undefined) {
      return `{"queue":${JSON.stringify(this.#queue)},"tasks":[${batch.map((call) => call.request.json).join()}]}`;
    }
    const { json, waitUntil = 0 } = batch[0].request;
    const waitMs = waitUntil && Math.ceil(waitUntil - performance.now());
    return waitMs > 0 ? `{"wait":"${waitMs}ms",${json.slice(1)}` : json;
  }

  /** Gives each caller its part of the reply: for a submit, its ids. */
  answer(batch: Batch, reply: unknown): void {
    if (this.#queue === undefined) {
      batch[0].succeed(reply);
      return;
    }
    this.#callsPerFrame = Math.min(BATCH_ENTRIES, this.#callsPerFrame * 2);
    const ids = (reply as { ids?: string[] } | undefined)?.ids ?? [];
    let end = 0;
    for (const call of batch) {
      const start = end;
      end += call.request.submit?.tasks ?? 0;
      if (end <= ids.length) {
        call.succeed(ids.slice(start, end));
      } else {
        call.fail({ status: 502, message: "the node's reply lacks the tasks' ids" });
      }
    }
  }

  /** A batch was refused for what it holds. Halving finds the caller at fault, whose frame is then refused alone. */
  halveBatches(refused: Batch): void {
    this.#callsPerFrame = Math.max(1, refused.length >> 1);
  }
}
