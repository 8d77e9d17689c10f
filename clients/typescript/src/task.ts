import { TiffinError } from "./errors.js";
import type { Duration } from "./options.js";

/**
 * A queue's tasks. Each name has a function's type, from its payload to its result:
 * `interface Kitchen { cook(order: Order): Receipt }`.
 */
export type TaskTypes<Tasks> = { [Name in keyof Tasks]: (payload: never) => unknown };
export type UntypedTasks = Record<string, (payload?: unknown) => unknown>;

export type TaskName<Tasks> = keyof Tasks & string;
export type PayloadOf<Tasks extends TaskTypes<Tasks>, Name extends keyof Tasks> = Parameters<Tasks[Name]>[0];
export type ResultOf<Tasks extends TaskTypes<Tasks>, Name extends keyof Tasks> = Awaited<ReturnType<Tasks[Name]>>;

declare const taskName: unique symbol;

/** A string, whose type remembers the task's name so that its result has a type. Any string will do as an id. */
export type TaskId<Name extends string = string> = string & { readonly [taskName]?: Name };

export type Priority = "high" | "normal" | "low";

export interface Debounce {
  readonly key: string;
  /** The burst's last task runs this long after it came. */
  readonly wait: Duration;
  /** It runs no later than this after the burst's first. */
  readonly maxWait?: Duration | undefined;
}

export interface TaskOptions {
  /** Generated if absent. Submitting an id twice makes two tasks. */
  readonly id?: string | undefined;
  /** Tasks with the same key run one at a time, in order. */
  readonly key?: string | undefined;
  /** Of the tasks that share it, only the first to start runs. It also lets the client repeat the submit. */
  readonly dedupeKey?: string | undefined;
  /** How long `dedupeKey` holds. With this, the client never repeats the submit. */
  readonly dedupeUntil?: "started" | "ended" | Duration | undefined;
  /** Of a burst of tasks with one key, only the last runs. */
  readonly debounce?: Debounce | undefined;
  readonly priority?: Priority | undefined;
  /** The tenant. Groups that have work take turns. */
  readonly group?: string | undefined;
  /** The id of an open batch, whose members are told apart by their `id`. */
  readonly batch?: string | undefined;
  /** Keeps the task's status and result, though its queue doesn't. */
  readonly track?: boolean | undefined;
  readonly delay?: Duration | undefined;
  /** The earliest start. */
  readonly runAt?: Date | undefined;
  /** The latest start. */
  readonly expiresAt?: Date | undefined;
  readonly timeout?: Duration | undefined;
  readonly maxAttempts?: number | undefined;
  readonly headers?: Readonly<Record<string, string>> | undefined;
}

export interface ChainOptions<Tasks extends TaskTypes<Tasks> = UntypedTasks> extends TaskOptions {
  /** Submitted once this task is done. */
  readonly then?: NextTask<Tasks> | undefined;
  /** Submitted once this task is a dead letter. */
  readonly onDead?: NextTask<Tasks> | undefined;
}

/** A task that names its queue. `Queue.task` makes one, and checks its types. */
export type TaskInQueue = Task & { readonly queue: string };

/** A task of the same queue, or of one that it names. */
export type NextTask<Tasks extends TaskTypes<Tasks> = UntypedTasks> = Task<Tasks> | TaskInQueue;

export type Task<Tasks extends TaskTypes<Tasks> = UntypedTasks> = {
  [Name in TaskName<Tasks>]: ChainOptions<Tasks> & { readonly name: Name } & (undefined extends PayloadOf<Tasks, Name>
      ? { readonly payload?: PayloadOf<Tasks, Name> }
      : { readonly payload: PayloadOf<Tasks, Name> });
}[TaskName<Tasks>];

export type TaskState = "queued" | "scheduled" | "running" | "done" | "dead" | "cancelled" | "expired";

export interface TaskStatus<Result = unknown> {
  readonly id: string;
  readonly name: string;
  readonly state: TaskState;
  /** Whether it is done, dead, cancelled or expired. */
  readonly ended: boolean;
  readonly attempts: number;
  /** When a scheduled task is due. */
  readonly runAt?: Date;
  readonly result?: Result;
  /** The last failure. */
  readonly error?: string;
  readonly priority?: Priority;
  readonly group?: string;
  readonly batch?: string;
  /** Where the task that follows it is, or will be. */
  readonly then?: { readonly queue: string; readonly id: string };
  readonly onDead?: { readonly queue: string; readonly id: string };
}

/** A task has no result: it ended in another way (409), or had not ended in time (408). */
export class TaskNotDoneError extends TiffinError {
  readonly task: TaskStatus;

  constructor(task: TaskStatus) {
    const note = task.error ? `: ${task.error}` : "";
    super(
      task.ended ? 409 : 408,
      `task ${JSON.stringify(task.id)} is ${task.ended ? "" : "still "}${task.state}${note}`,
    );
    this.task = task;
  }
}

/** @internal */
export type StatusJson = Omit<TaskStatus, "ended" | "runAt" | "onDead"> & {
  readonly run_at?: string;
  readonly on_dead?: TaskStatus["onDead"];
};

/** @internal */
export function toTaskStatus<Result>({ run_at, on_dead, ...status }: StatusJson): TaskStatus<Result> {
  const ended = !["queued", "scheduled", "running"].includes(status.state);
  return {
    ...status,
    ended,
    ...(run_at && { runAt: new Date(run_at) }),
    ...(on_dead && { onDead: on_dead }),
  } as TaskStatus<Result>;
}
