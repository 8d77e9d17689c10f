export { LosslessNumber } from "lossless-json";
export type { Batch, BatchCounts, BatchOptions, BatchStatus } from "./batch.js";
export { type FieldError, TiffinError, type WriteOutcome } from "./errors.js";
export type {
  CustomerMetadata,
  Document,
  HistoryEntry,
  Increments,
  ListValues,
  MergePatch,
  Metadata,
  PatchOperation,
  ReadOptions,
  WriteOptions,
  Written,
} from "./metadata.js";
export type { Duration } from "./options.js";
export type { Queue, WaitOptions } from "./queue.js";
export {
  type ChainOptions,
  type Debounce,
  type NextTask,
  type Priority,
  type Task,
  type TaskId,
  type TaskInQueue,
  TaskNotDoneError,
  type TaskOptions,
  type TaskState,
  type TaskStatus,
} from "./task.js";
export { Tiffin, type TiffinOptions } from "./tiffin.js";
export type { TaskQuery, WaitingTask, WaitingTaskOf } from "./waiting-task.js";
export { type Delivery, type Handler, type Handlers, Outcome, type Parent } from "./worker/handler.js";
export type { Worker, WorkerOptions } from "./worker/worker.js";
