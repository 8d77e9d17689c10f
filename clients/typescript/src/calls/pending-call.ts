import { type FieldError, TiffinError } from "../errors.js";

export interface CallRequest {
  readonly address: string;
  /** The body. For a submit, its tasks with commas between them. */
  readonly json: string;
  /** Set for a submit, which may share a frame with others to the same queue. See `needsOf` for its needs. */
  readonly submit?: { readonly queue: string; readonly tasks: number; readonly needs: string };
  /** Set for a call that the node holds until this time on `performance.now()`. Each send asks for what is left. */
  readonly waitUntil?: number;
  readonly writes: boolean;
  /** Whether it does no harm if the node gets it twice. */
  readonly repeatable: boolean;
}

interface CallFailure {
  readonly status: number;
  readonly message: string;
  readonly errors?: readonly FieldError[];
}

/** A call that has yet to end, and whether the node may have stored it. */
export class PendingCall {
  readonly startedAt = performance.now();
  readonly reply: Promise<unknown>;
  #resolve!: (reply: unknown) => void;
  #reject!: (failure: unknown) => void;
  #ended = false;
  /** Whether the node may have it now: it was sent, and not yet answered. */
  #sent = false;
  /** Whether an earlier send may have been stored. No later refusal can then prove that none was. */
  #maybeStored = false;

  constructor(
    readonly request: CallRequest,
    readonly bytes: number,
    private readonly onEnd: () => void,
  ) {
    this.reply = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
  }

  get ended(): boolean {
    return this.#ended;
  }

  markSent(): void {
    this.#sent = true;
  }

  /** Its frame was refused, or its connection was lost. */
  markReturned(maybeStored: boolean): void {
    this.#sent = false;
    this.#maybeStored ||= maybeStored;
  }

  succeed(reply: unknown): void {
    this.#resolve(reply);
    this.#end();
  }

  fail({ status, message, errors }: CallFailure): void {
    const outcome = this.#sent || this.#maybeStored ? "unknown" : "not_stored";
    this.#reject(new TiffinError(status, message, { errors, outcome: this.request.writes ? outcome : undefined }));
    this.#end();
  }

  #end(): void {
    if (!this.#ended) {
      this.#ended = true;
      this.onEnd();
    }
  }
}
