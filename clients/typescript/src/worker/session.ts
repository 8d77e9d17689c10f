import { randomUUID } from "node:crypto";
import { BridgeConnection } from "../bridge/connection.js";
import type { ClientSettings } from "../calls/outbox.js";
import { type DeliveryJson, HeldTask, type TaskSource } from "./held-task.js";
import { SettleBatcher } from "./settle-batcher.js";

export interface SessionSettings extends ClientSettings {
  readonly queue: string;
  readonly names: readonly string[];
  readonly maxRunMs: number;
  readonly maxBlockingMs: number | undefined;
}

export interface SessionListener {
  attached(): void;
  received(task: HeldTask): void;
  overdue(task: HeldTask): void;
  /** The node no longer expects an answer for the task. */
  forgotten(task: HeldTask): void;
}

interface WorkerMessage {
  readonly tasks?: readonly DeliveryJson[];
  readonly stop?: readonly string[];
  readonly leaving?: boolean;
}

/** A worker's time on one connection. Once retired, it takes no new tasks, and closes when its own are settled. */
export class WorkerSession implements TaskSource {
  /** Resolves when the session retires, with the failure that caused that, if one did. */
  readonly retired: Promise<unknown>;
  readonly #settings: SessionSettings;
  readonly #listener: SessionListener;
  readonly #address = `tiffin.worker.${randomUUID()}`;
  readonly #connection: BridgeConnection;
  readonly #settles: SettleBatcher;
  readonly #held = new Map<string, HeldTask>();
  #onRetired!: (failure: unknown) => void;
  #isRetired = false;
  #isRegistered = false;
  #wantedCredits = 0;
  /** What the node was last told. 0 is detached. */
  #credits = 0;
  #changingCredits: Promise<void> | undefined;

  constructor(settings: SessionSettings, listener: SessionListener) {
    this.#settings = settings;
    this.#listener = listener;
    this.retired = new Promise((resolve) => {
      this.#onRetired = resolve;
    });
    this.#settles = new SettleBatcher(
      (results) => this.#send("tiffin.workers.settle", `{"address":"${this.#address}","results":[${results}]}`),
      settings.warn,
      () => this.#closeIfFinished(),
    );
    this.#connection = new BridgeConnection(
      settings.endpoint,
      {
        pushed: (message) => this.#onMessage(message as WorkerMessage),
        ended: (reason) => this.#onEnded(reason),
        warn: settings.warn,
      },
      settings.maxBlockingMs,
    );
    this.#connection.opened.then(
      () => {
        this.#connection.register(this.#address);
        this.#isRegistered = true;
        this.#changeCredits();
      },
      (failure) => this.retire(failure),
    );
  }

  get closed(): Promise<void> {
    return this.#connection.closed;
  }

  get isAttached(): boolean {
    return this.#credits > 0 && !this.#isRetired;
  }

  get heldTasks(): number {
    return this.#held.size;
  }

  setCredits(credits: number): void {
    this.#wantedCredits = this.#isRetired ? 0 : credits;
    this.#changeCredits();
  }

  /** Resolves once the node has answered the detach, or can't. */
  async retire(failure?: unknown): Promise<void> {
    this.#isRetired = true;
    this.#onRetired(failure);
    this.setCredits(0);
    await this.#changingCredits;
    this.#closeIfFinished();
  }

  /** Stops the tasks without settling them. */
  stopTasks(reason: string): void {
    for (const task of this.#held.values()) {
      task.stop(reason);
    }
  }

  close(): Promise<void> {
    return this.#connection.close();
  }

  settle(entryJson: string): void {
    this.#settles.add(entryJson);
  }

  forget(task: HeldTask): void {
    this.#held.delete(task.json.delivery);
    this.#listener.forgotten(task);
    this.#closeIfFinished();
  }

  #send(address: string, body: string): Promise<unknown> {
    return this.#connection.send(address, body, this.#settings.deadlineMs);
  }

  /** One change is out at a time, since a node may apply two in either order. */
  #changeCredits(): void {
    const credits = this.#wantedCredits;
    if (this.#changingCredits || credits === this.#credits || !this.#isRegistered) {
      return;
    }
    this.#changingCredits = this.#sendCredits(credits).then(() => {
      this.#changingCredits = undefined;
      this.#changeCredits();
      return this.#changingCredits;
    });
  }

  async #sendCredits(credits: number): Promise<void> {
    const { queue, names } = this.#settings;
    const address = this.#address;
    try {
      if (credits > 0) {
        await this.#send("tiffin.workers.attach", JSON.stringify({ queue, address, credits, names }));
        this.#credits = credits;
        this.#listener.attached();
      } else {
        this.#credits = 0;
        await this.#send("tiffin.workers.detach", JSON.stringify({ address }));
      }
    } catch (failure) {
      void this.retire(failure);
    }
  }

  #onMessage({ tasks = [], stop = [], leaving }: WorkerMessage): void {
    for (const delivery of stop) {
      this.#held.get(delivery)?.withdraw();
    }
    for (const json of tasks) {
      const task = new HeldTask(json, this, this.#settings.maxRunMs, this.#listener.overdue);
      this.#held.set(json.delivery, task);
      this.#listener.received(task);
    }
    if (leaving) {
      void this.retire();
    }
  }

  #onEnded(reason: string): void {
    if (this.#isRetired && this.#held.size > 0) {
      this.#settings.warn(`the connection ended with ${this.#held.size} tasks unfinished: ${reason}`);
    }
    void this.retire(new Error(reason));
    this.stopTasks(`the connection ended: ${reason}`);
  }

  #closeIfFinished(): void {
    if (this.#isRetired && this.#held.size === 0 && this.#settles.isIdle && !this.#changingCredits) {
      void this.close();
    }
  }
}
