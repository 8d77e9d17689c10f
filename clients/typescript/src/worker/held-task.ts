import { type Duration, toMillis } from "../options.js";
import type { Priority } from "../task.js";
import { fromPayloadJson } from "../task-json.js";
import { type Delivery, Outcome, type Parent } from "./handler.js";

/** A task waits for a slot only behind a handler that was told to stop, and that may never return. */
const SLOT_WAIT_MS = 5000;

/** A task as the bridge delivers it. */
export interface DeliveryJson extends Pick<Delivery, "id" | "queue" | "name" | "payload" | "headers" | "attempt"> {
  readonly delivery: string;
  readonly key: string | null;
  // A node of the first release sends none of these four.
  readonly max_attempts?: number;
  readonly priority?: Priority;
  readonly group?: string | null;
  readonly parent?: object;
  readonly payload_base64?: string;
  readonly timeout: Duration;
}

/** The connection that delivered a task, and so must settle it. */
export interface TaskSource {
  settle(entryJson: string): void;
  forget(task: HeldTask): void;
}

/** A delivery from its arrival until the node no longer expects an answer. Its deadline is extended all that time. */
export class HeldTask {
  readonly json: DeliveryJson;
  readonly runLimitMs: number;
  readonly #source: TaskSource;
  readonly #extensions: NodeJS.Timeout;
  #limitAt: number;
  #held = true;
  #handlerRuns = false;
  #withdrawn = false;
  /** Made on demand, since it costs more than all the rest of a short task. */
  #controller: AbortController | undefined;
  #stopReason: string | undefined;

  /** `onOverdue` runs each second once the task has waited too long for a slot, or its handler has run too long. */
  constructor(json: DeliveryJson, source: TaskSource, maxRunMs: number, onOverdue: (task: HeldTask) => void) {
    this.json = json;
    this.#source = source;
    // The time-out is measured here, since the node's clock may differ.
    const timeoutMs = toMillis("timeout", json.timeout);
    const tickMs = Math.ceil(Math.min(timeoutMs / 3, 1000));
    let extendedAt = performance.now();
    this.runLimitMs = Math.max(maxRunMs, timeoutMs);
    this.#limitAt = extendedAt + SLOT_WAIT_MS;
    this.#extensions = setInterval(() => {
      const now = performance.now();
      if (now >= this.#limitAt) {
        onOverdue(this);
      }
      if (this.#held && now + tickMs > extendedAt + timeoutMs / 3) {
        extendedAt = now;
        source.settle(JSON.stringify({ delivery: json.delivery, outcome: "extend" }));
      }
    }, tickMs);
  }

  get isHeld(): boolean {
    return this.#held;
  }

  get signal(): AbortSignal {
    if (!this.#controller) {
      this.#controller = new AbortController();
      this.#abortIfStopped();
    }
    return this.#controller.signal;
  }

  /** Starts the run's time, and returns what the handler sees. */
  start(): Delivery {
    this.restartLimit();
    this.#handlerRuns = true;
    return new HandlerDelivery(this);
  }

  handlerReturned(): void {
    this.#handlerRuns = false;
    this.#releaseIfWithdrawn();
  }

  /** The node has stopped the task. It hears once no handler runs it, which frees its place under a cap. */
  withdraw(): void {
    this.#withdrawn = true;
    this.#releaseIfWithdrawn();
    this.stop("Tiffin stopped the task: it was cancelled, timed out or moved to another node");
  }

  #releaseIfWithdrawn(): void {
    if (this.#withdrawn && !this.#handlerRuns) {
      this.#source.settle(Outcome.release().toSettleJson(this.json.delivery));
    }
  }

  restartLimit(): void {
    this.#limitAt = performance.now() + this.runLimitMs;
  }

  settle(entryJson: string): void {
    if (this.#held) {
      this.#source.settle(entryJson);
      this.#letGo();
    }
  }

  /** Tells the handler to give up. What it returns is not sent. */
  stop(reason: string): void {
    this.#letGo();
    this.#stopReason ??= reason;
    this.#abortIfStopped();
  }

  #letGo(): void {
    if (this.#held) {
      this.#held = false;
      clearInterval(this.#extensions);
      this.#source.forget(this);
    }
  }

  #abortIfStopped(): void {
    if (this.#stopReason !== undefined) {
      this.#controller?.abort(new DOMException(this.#stopReason, "AbortError"));
    }
  }
}

class HandlerDelivery implements Delivery {
  readonly id: string;
  readonly queue: string;
  readonly name: string;
  readonly payload: unknown;
  readonly key: string | undefined;
  readonly headers: Readonly<Record<string, string>>;
  readonly attempt: number;
  readonly maxAttempts: number;
  readonly priority: Priority;
  readonly group: string | undefined;
  readonly parent: Parent | undefined;
  readonly extend = () => this.#task.restartLimit();
  readonly #task: HeldTask;

  constructor(task: HeldTask) {
    const { json } = task;
    this.id = json.id;
    this.queue = json.queue;
    this.name = json.name;
    this.payload = fromPayloadJson(json);
    this.key = json.key ?? undefined;
    this.headers = json.headers;
    this.attempt = json.attempt;
    this.maxAttempts = json.max_attempts ?? Number.POSITIVE_INFINITY;
    this.priority = json.priority ?? "normal";
    this.group = json.group ?? undefined;
    this.parent = json.parent && toParent(json.parent);
    this.#task = task;
  }

  get signal(): AbortSignal {
    return this.#task.signal;
  }
}

function toParent(json: object): Parent {
  return { kind: "batch" in json ? "batch" : "result" in json ? "done" : "dead", ...json } as Parent;
}
