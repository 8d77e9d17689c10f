import { refuseUnknown } from "./options.js";
import type { PayloadOf, Priority, TaskName, TaskTypes, UntypedTasks } from "./task.js";
import { fromPayloadJson } from "./task-json.js";

/** Which waiting tasks to find. A task must match all that is given. */
export interface TaskQuery<Name extends string = string> {
  /** A `queued` task is due, and a `scheduled` one waits for its time. */
  readonly state: "queued" | "scheduled";
  readonly id?: string | undefined;
  readonly name?: Name | undefined;
  readonly key?: string | undefined;
  readonly group?: string | undefined;
  /** Exclusive. */
  readonly dueBefore?: Date | undefined;
  /** Inclusive. */
  readonly dueAfter?: Date | undefined;
}

export interface WaitingTaskOf<Name extends string, Payload> {
  readonly id: string;
  readonly queue: string;
  readonly name: Name;
  /** A Buffer if the task was submitted as bytes. */
  readonly payload: Payload;
  readonly key: string | undefined;
  readonly headers: Readonly<Record<string, string>>;
  /** Tells it from other tasks with its id, and spares `cancel` and `runNow` a search. */
  readonly ref: string;
  readonly state: "queued" | "scheduled";
  readonly priority: Priority;
  readonly group: string | undefined;
  readonly batch: string | undefined;
  /** How many attempts have failed. */
  readonly attempts: number;
  /** The last failure. */
  readonly error: string | undefined;
  /** When it is, or was, due. */
  readonly runAt: Date;
  readonly submittedAt: Date;
  readonly expiresAt: Date | undefined;
}

/** A task that `find` has found. Its name narrows its payload's type. */
export type WaitingTask<
  Tasks extends TaskTypes<Tasks> = UntypedTasks,
  Names extends TaskName<Tasks> = TaskName<Tasks>,
> = { [Name in Names]: WaitingTaskOf<Name, PayloadOf<Tasks, Name>> }[Names];

/** @internal */
export interface WaitingTaskJson extends Omit<WaitingTask, "runAt" | "submittedAt" | "expiresAt"> {
  readonly payload_base64?: string;
  readonly run_at: string;
  readonly submitted_at: string;
  readonly expires_at: string | null;
}

/** @internal */
export function toQueryFields({ state, id, name, key, group, dueBefore, dueAfter, ...rest }: TaskQuery): object {
  refuseUnknown(rest);
  return { state, id, name, key, group, due_before: dueBefore?.toISOString(), due_after: dueAfter?.toISOString() };
}

/** @internal */
export function toWaitingTask(json: WaitingTaskJson): WaitingTask {
  const { id, queue, name, headers, ref, state, priority, attempts } = json;
  return {
    id,
    queue,
    name,
    payload: fromPayloadJson(json),
    key: json.key ?? undefined,
    headers,
    ref,
    state,
    priority,
    group: json.group ?? undefined,
    batch: json.batch ?? undefined,
    attempts,
    error: json.error ?? undefined,
    runAt: new Date(json.run_at),
    submittedAt: new Date(json.submitted_at),
    expiresAt: json.expires_at ? new Date(json.expires_at) : undefined,
  };
}
