import { setTimeout as sleep } from "node:timers/promises";
import type { CallSender } from "./calls/sender.js";
import { TiffinError } from "./errors.js";
import { type Duration, refuseUnknown, toMillis } from "./options.js";
import {
  type ChainOptions,
  type PayloadOf,
  type ResultOf,
  type StatusJson,
  type Task,
  type TaskId,
  type TaskInQueue,
  type TaskName,
  TaskNotDoneError,
  type TaskOptions,
  type TaskStatus,
  type TaskTypes,
  toTaskStatus,
  type UntypedTasks,
} from "./task.js";
import { isRepeatable, needsOf, toTaskJson } from "./task-json.js";
import {
  type TaskQuery,
  toQueryFields,
  toWaitingTask,
  type WaitingTask,
  type WaitingTaskJson,
} from "./waiting-task.js";
import type { Handlers, UntypedHandlers } from "./worker/handler.js";
import type { Worker, WorkerOptions } from "./worker/worker.js";

const STATUS = "tiffin.tasks.status";

/** The longest that a node holds one call. */
const LONGEST_WAIT_MS = 60_000;
const WAIT_PAUSE_MS = 200;

export interface WaitOptions {
  /** A minute by default. It may be of any length. */
  readonly timeout?: Duration | undefined;
  /** Ends the wait with the signal's reason. The task goes on. */
  readonly signal?: AbortSignal | undefined;
}

type SubmitArguments<Payload, Options> = undefined extends Payload
  ? [payload?: Payload, options?: Options]
  : [payload: Payload, options?: Options];

/** An id stands for every waiting task that has it, and a task from `find` for that one alone. */
type TaskChoice = string | Pick<WaitingTask, "id" | "ref">;

/** One queue's tasks. Statuses and waits need a task that is tracked, by its queue or by its own `track`. */
export class Queue<Tasks extends TaskTypes<Tasks> = UntypedTasks> {
  readonly name: string;
  readonly #calls: CallSender;
  readonly #startWorker: (handlers: UntypedHandlers, options: WorkerOptions) => Worker;

  /** @internal */
  constructor(
    name: string,
    calls: CallSender,
    startWorker: (handlers: UntypedHandlers, options: WorkerOptions) => Worker,
  ) {
    this.name = name;
    this.#calls = calls;
    this.#startWorker = startWorker;
  }

  /** Resolves with the task's id once Kafka has the task. Submits arrive in the order in which they were made. */
  async submit<Name extends TaskName<Tasks>>(
    name: Name,
    ...[payload, options = {}]: SubmitArguments<PayloadOf<Tasks, Name>, ChainOptions<Tasks>>
  ): Promise<TaskId<Name>> {
    const untyped: TaskOptions = options;
    const [id] = await this.#submit([untyped], () => toTaskJson(name, payload, untyped));
    return id as string;
  }

  /** Describes a task of this queue, to follow a batch or another queue's task. It submits nothing. */
  task<Name extends TaskName<Tasks>>(
    name: Name,
    ...[payload, options]: SubmitArguments<PayloadOf<Tasks, Name>, ChainOptions<Tasks>>
  ): TaskInQueue {
    return { ...(options as TaskOptions), queue: this.name, name, payload };
  }

  /** Stores all the tasks, or none if one is invalid. Resolves with their ids, in order. */
  async submitAll(tasks: readonly Task<Tasks>[]): Promise<string[]> {
    const toJson = ({ name, payload, ...options }: Task) => toTaskJson(name, payload, options);
    const untyped = tasks as readonly Task[];
    return tasks.length === 0 ? [] : this.#submit(untyped, () => untyped.map(toJson).join());
  }

  async status<Name extends TaskName<Tasks>>(id: TaskId<Name>): Promise<TaskStatus<ResultOf<Tasks, Name>>> {
    return toTaskStatus(await this.#calls.read<StatusJson>(() => ({ address: STATUS, json: this.#taskJson(id) })));
  }

  /** Resolves as soon as the task has ended, or with its status at the time-out. */
  async wait<Name extends TaskName<Tasks>>(
    id: TaskId<Name>,
    { timeout = "1m", signal, ...rest }: WaitOptions = {},
  ): Promise<TaskStatus<ResultOf<Tasks, Name>>> {
    refuseUnknown(rest);
    const end = performance.now() + toMillis("timeout", timeout);
    for (;;) {
      signal?.throwIfAborted();
      const waitUntil = Math.min(end, performance.now() + LONGEST_WAIT_MS);
      try {
        const request = () => ({ address: STATUS, json: this.#taskJson(id), waitUntil });
        const status = toTaskStatus<ResultOf<Tasks, Name>>(await this.#calls.read<StatusJson>(request, signal));
        if (status.ended || performance.now() >= end) {
          return status;
        }
      } catch (failure) {
        signal?.throwIfAborted();
        const mayPass = failure instanceof TiffinError && [429, 503].includes(failure.status);
        if (!mayPass || this.#calls.isClosed || performance.now() >= end) {
          throw failure;
        }
      }
      // A node that is stopping answers early, and one that has too many waiters or no store refuses.
      await sleep(Math.min(WAIT_PAUSE_MS * (1 + Math.random()), Math.max(1, end - performance.now())));
    }
  }

  /** Waits for the task, and resolves with what its handler returned. Rejects with TaskNotDoneError unless it is done. */
  async result<Name extends TaskName<Tasks>>(id: TaskId<Name>, options?: WaitOptions): Promise<ResultOf<Tasks, Name>> {
    const status = await this.wait(id, options);
    if (status.state !== "done") {
      throw new TaskNotDoneError(status);
    }
    return status.result as ResultOf<Tasks, Name>;
  }

  /** The task won't start, and if it is running its handler's signal is aborted. One that has ended gets 409. */
  cancel(task: TaskChoice): Promise<TaskStatus<never>> {
    return this.#change("tiffin.tasks.cancel", task);
  }

  /** Makes a scheduled task due now. Fails with 404 if no such task waits. */
  runNow(task: TaskChoice): Promise<TaskStatus<never>> {
    return this.#change("tiffin.tasks.run", task);
  }

  /** The waiting tasks that match, in no set order, whether or not they are tracked. It asks for each page as needed. */
  async *find<Name extends TaskName<Tasks>>(query: TaskQuery<Name>): AsyncGenerator<WaitingTask<Tasks, Name>, void> {
    let cursor: string | undefined;
    do {
      const page = await this.#calls.read<{ items: WaitingTaskJson[]; next: string | null }>(() => ({
        address: "tiffin.tasks.list",
        json: JSON.stringify({ queue: this.name, ...toQueryFields(query), cursor }),
      }));
      yield* page.items.map(toWaitingTask) as WaitingTask<Tasks, Name>[];
      cursor = page.next ?? undefined;
    } while (cursor !== undefined);
  }

  /** Starts a worker for the tasks of these names. It runs, and keeps the process alive, until it is stopped. */
  work(handlers: Handlers<Tasks>, options: WorkerOptions = {}): Worker {
    return this.#startWorker(handlers as UntypedHandlers, options);
  }

  #submit(tasks: readonly ChainOptions[], toJson: () => string): Promise<string[]> {
    return this.#calls.write(() => ({
      address: "tiffin.tasks.submit",
      json: toJson(),
      submit: { queue: this.name, tasks: tasks.length, needs: [...new Set(tasks.map(needsOf))].join("\n") },
      writes: true,
      repeatable: tasks.every(isRepeatable),
    }));
  }

  async #change(address: string, task: TaskChoice): Promise<TaskStatus<never>> {
    const json = () => (typeof task === "string" ? this.#taskJson(task) : this.#taskJson(task.id, task.ref));
    return toTaskStatus(await this.#calls.write(() => ({ address, json: json(), writes: true, repeatable: true })));
  }

  #taskJson(id: string, ref?: string): string {
    return JSON.stringify({ queue: this.name, id, ref });
  }
}
