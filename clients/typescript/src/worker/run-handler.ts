import { MAX_BODY_BYTES } from "../bridge/connection.js";
import { describe } from "../errors.js";
import { stringifyJson } from "../json.js";
import { runInTrace } from "../tracing.js";
import { type Handler, Outcome } from "./handler.js";
import type { HeldTask } from "./held-task.js";

type Warn = (message: string, cause?: unknown) => void;

/** Runs the handler, and settles its task unless that was stopped meanwhile. It never rejects. */
export async function runHandler(handler: Handler, task: HeldTask, warn: Warn): Promise<void> {
  let answer: unknown;
  try {
    const delivery = task.start();
    answer = await runInTrace(delivery.headers, () => handler(delivery));
  } catch (thrown) {
    answer = thrown instanceof Outcome ? thrown : Outcome.retry(thrown);
    if (answer !== thrown && task.isHeld) {
      warn(`${nameOf(task)} failed at attempt ${task.json.attempt}: ${describe(thrown)}`, thrown);
    }
  }
  task.handlerReturned();
  if (task.isHeld) {
    task.settle(answer instanceof Outcome ? answer.toSettleJson(task.json.delivery) : doneJson(task, answer, warn));
  }
}

export function nameOf({ json }: HeldTask): string {
  return `task ${JSON.stringify(json.id)} (${json.name})`;
}

function doneJson(task: HeldTask, result: unknown, warn: Warn): string {
  const { delivery } = task.json;
  try {
    const json = stringifyJson({ delivery, outcome: "done", result });
    if (Buffer.byteLength(json) > MAX_BODY_BYTES) {
      throw new RangeError(`it is over ${MAX_BODY_BYTES} bytes`);
    }
    return json;
  } catch (failure) {
    // The work is done, so running it again would be the greater harm.
    warn(`${nameOf(task)} is done, but its result is not kept: ${describe(failure)}`);
    return JSON.stringify({ delivery, outcome: "done" });
  }
}
