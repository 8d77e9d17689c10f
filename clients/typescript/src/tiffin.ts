import { Batch } from "./batch.js";
import { NodeEndpoint, type Token } from "./bridge/endpoint.js";
import { CallOutbox, type ClientSettings } from "./calls/outbox.js";
import { CallSender } from "./calls/sender.js";
import { TiffinError } from "./errors.js";
import { Metadata, type UntypedNamespaces } from "./metadata.js";
import { checkCount, type Duration, refuseUnknown, toTimerMillis } from "./options.js";
import { Queue } from "./queue.js";
import type { TaskTypes, UntypedTasks } from "./task.js";
import { Worker } from "./worker/worker.js";

export interface TiffinOptions {
  /** `TIFFIN_URL` by default, or else `http://127.0.0.1:8080`. */
  readonly url?: string | undefined;
  /**
   * A bearer token, or a function that gives the current one. The function is called every 2 s, so it should keep its
   * token until that is about to expire. `TIFFIN_TOKEN` by default, unless `url` is given.
   */
  readonly token?: Token | undefined;
  /** The authorities to trust for `https`, as PEM, in place of the usual ones. */
  readonly ca?: string | Uint8Array | undefined;
  /** The longest that a call may take, including its wait for a connection. 10 s by default. */
  readonly deadline?: Duration | undefined;
  /** The memory for open calls. Past it, a call fails at once with 429. 32 MiB by default. */
  readonly bufferBytes?: number | undefined;
  /** Hears of what no caller would: a worker's lost connection, or a handler's exception. `console.warn` by default. */
  readonly onWarning?: ((message: string, cause?: unknown) => void) | undefined;
}

/** A client of Tiffin. Make one and share it. `Namespaces` gives the type of each namespace's documents. */
export class Tiffin<Namespaces = UntypedNamespaces> {
  readonly metadata: Metadata<Namespaces>;
  readonly #settings: ClientSettings;
  readonly #calls: CallSender;
  readonly #workers = new Set<Worker>();
  #closed: Promise<void> | undefined;

  constructor(options: TiffinOptions = {}) {
    if (typeof options !== "object") {
      throw new TypeError("the options must be an object, like { url }");
    }
    const { url, token, ca, deadline = "10s", bufferBytes = 32 << 20, onWarning = printWarning, ...rest } = options;
    refuseUnknown(rest);
    // The environment's token is for the environment's URL, and is sent to no other.
    const endpoint = new NodeEndpoint(
      url ?? (process.env.TIFFIN_URL || "http://127.0.0.1:8080"),
      token ?? (url === undefined ? process.env.TIFFIN_TOKEN : undefined),
      ca instanceof Uint8Array ? Buffer.from(ca).toString() : ca,
    );
    this.#settings = {
      endpoint,
      deadlineMs: toTimerMillis("deadline", deadline),
      // If the listener throws, it does so outside this client's own code.
      warn: (message, cause) => queueMicrotask(() => onWarning(message, cause)),
    };
    checkCount("bufferBytes", bufferBytes, Number.MAX_SAFE_INTEGER);
    this.#calls = new CallSender(new CallOutbox(this.#settings), bufferBytes);
    this.metadata = new Metadata(this.#calls);
  }

  /** `Tasks` gives each task's payload and result: `interface Kitchen { cook(order: Order): Receipt }`. */
  queue<Tasks extends TaskTypes<Tasks> = UntypedTasks>(name: string): Queue<Tasks> {
    return new Queue(name, this.#calls, (handlers, options) => {
      if (this.#closed) {
        throw new TiffinError(503, "this client is closed");
      }
      const worker = new Worker(this.#settings, name, handlers, options, () => this.#workers.delete(worker));
      this.#workers.add(worker);
      return worker;
    });
  }

  /** The batch with this id, which need not exist yet. This makes no call. */
  batch(id: string): Batch {
    return new Batch(id, this.#calls);
  }

  /** Stops the workers gracefully. Then it ends the waits, lets the other calls finish, and disconnects. */
  close(): Promise<void> {
    this.#closed ??= Promise.all([...this.#workers].map((worker) => worker.stop())).then(() => this.#calls.close());
    return this.#closed;
  }
}

function printWarning(message: string, cause?: unknown): void {
  console.warn(`Tiffin: ${message}${cause instanceof Error ? `\n${cause.stack}` : ""}`);
}
