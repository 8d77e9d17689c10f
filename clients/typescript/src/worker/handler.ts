import type { BatchCounts } from "../batch.js";
import { describe } from "../errors.js";
import { type Duration, toWireDuration } from "../options.js";
import type { PayloadOf, Priority, ResultOf, TaskTypes, UntypedTasks } from "../task.js";

/** A node keeps only an error's first 4 KiB. */
const MAX_ERROR_LENGTH = 4096;

/** What started a task: another's `then` or `onDead`, or a batch's end. A done one's `error` is why its result is lost. */
export type Parent =
  | { readonly kind: "done"; readonly id: string; readonly result: unknown; readonly error?: string }
  | { readonly kind: "dead"; readonly id: string; readonly error: string }
  | ({ readonly kind: "batch"; readonly batch: string; readonly tasks: number } & BatchCounts);

/** One attempt at a task, as its handler sees it. */
export interface Delivery<Payload = unknown> {
  readonly id: string;
  readonly queue: string;
  readonly name: string;
  /** A Buffer if the task was submitted as bytes. */
  readonly payload: Payload;
  readonly key: string | undefined;
  readonly headers: Readonly<Record<string, string>>;
  /** Counts from 1. */
  readonly attempt: number;
  /** If the attempt with this number fails, the task is a dead letter. */
  readonly maxAttempts: number;
  readonly priority: Priority;
  readonly group: string | undefined;
  readonly parent: Parent | undefined;
  /** Aborted when the handler should give up, because what it returns will be ignored. The reason says why. */
  readonly signal: AbortSignal;
  /** Shows that the handler is making progress, so that `maxRunTime` starts afresh. */
  readonly extend: () => void;
}

/** What it returns is the task's result, unless that is an Outcome. An exception causes a retry. */
export type Handler<Payload = unknown, Result = unknown> = (
  delivery: Delivery<Payload>,
) => Result | Outcome | PromiseLike<Result | Outcome>;

export type Handlers<Tasks extends TaskTypes<Tasks> = UntypedTasks> = {
  readonly [Name in keyof Tasks]?: Handler<PayloadOf<Tasks, Name>, ResultOf<Tasks, Name>>;
};

/** @internal */
export type UntypedHandlers = Readonly<Record<string, Handler>>;

/** How an attempt ends if it isn't done. A handler returns one, or throws it. */
export class Outcome {
  readonly #fields: object;

  private constructor(outcome: string, error: unknown, delay?: Duration) {
    this.#fields = {
      outcome,
      // Through UTF-8, which mends half of a surrogate pair.
      error: error === undefined ? undefined : Buffer.from(describe(error).slice(0, MAX_ERROR_LENGTH)).toString(),
      delay: toWireDuration("delay", delay),
    };
  }

  /** Runs the task again after the delay or the queue's backoff, if it has attempts left. */
  static retry(error: unknown, delay?: Duration): Outcome {
    return new Outcome("retry", error, delay);
  }

  /** Makes the task a dead letter at once. */
  static fail(error: unknown): Outcome {
    return new Outcome("fail", error);
  }

  /** Runs the task again after the delay, without counting an attempt. */
  static release(delay?: Duration): Outcome {
    return new Outcome("release", undefined, delay);
  }

  /** @internal */
  toSettleJson(delivery: string): string {
    return JSON.stringify({ delivery, ...this.#fields });
  }
}
