import type { CallSender } from "./calls/sender.js";
import { stringifyJson } from "./json.js";
import { type Duration, refuseUnknown, toWireDuration } from "./options.js";
import type { TaskInQueue } from "./task.js";
import { toNextFields } from "./task-json.js";

/** How many of a batch's members have ended in each way. */
export interface BatchCounts {
  readonly done: number;
  readonly dead: number;
  readonly cancelled: number;
  readonly expired: number;
}

export interface BatchStatus extends BatchCounts {
  readonly id: string;
  readonly state: "open" | "closed" | "done" | "abandoned";
  /** The number of members, once it is closed. */
  readonly tasks: number | undefined;
  /** Why it was abandoned. */
  readonly reason: string | undefined;
}

export interface BatchOptions {
  /** A batch that is unfinished after this long is abandoned. */
  readonly timeout?: Duration | undefined;
}

/** Tasks whose end starts one more task, the callback. Each call is safe to repeat. */
export class Batch {
  readonly id: string;
  readonly #calls: CallSender;

  /** @internal */
  constructor(id: string, calls: CallSender) {
    this.id = id;
    this.#calls = calls;
  }

  /** Creates the batch, which tasks can then join. Fails with 409 if it exists with another callback. */
  open(callback: TaskInQueue, { timeout, ...rest }: BatchOptions = {}): Promise<BatchStatus> {
    return this.#change("tiffin.batches.open", () => {
      refuseUnknown(rest);
      return { then: toNextFields(callback), timeout: toWireDuration("timeout", timeout) };
    });
  }

  /** Says how many different members it has. The callback is submitted once that many have ended. */
  close(tasks: number): Promise<BatchStatus> {
    return this.#change("tiffin.batches.close", () => ({ tasks }));
  }

  /** There will be no callback. The members still run. Fails with 409 if the batch is done. */
  abandon(): Promise<BatchStatus> {
    return this.#change("tiffin.batches.abandon", () => ({}));
  }

  async status(): Promise<BatchStatus> {
    const request = () => ({ address: "tiffin.batches.status", json: JSON.stringify({ id: this.id }) });
    return toBatchStatus(await this.#calls.read(request));
  }

  async #change(address: string, fields: () => object): Promise<BatchStatus> {
    const json = () => stringifyJson({ id: this.id, ...fields() });
    return toBatchStatus(await this.#calls.write(() => ({ address, json: json(), writes: true, repeatable: true })));
  }
}

function toBatchStatus({ id, state, tasks, done, dead, cancelled, expired, reason }: BatchStatus): BatchStatus {
  return { id, state, tasks: tasks ?? undefined, done, dead, cancelled, expired, reason: reason ?? undefined };
}
