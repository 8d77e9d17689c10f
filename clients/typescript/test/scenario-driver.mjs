// Runs this client for the shared scenarios. ClientDriver.java describes the commands.
import { createInterface } from "node:readline";
import { LosslessNumber, Outcome, Tiffin, TiffinError } from "tiffin-client";

let tiffin;
let token;
let worker;
let onDrained;
const gates = new Map();
const deliveries = new Map();
const found = new Map();

const say = (message) => console.log(JSON.stringify(message));
const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([k, v]) => [k, change(v)]));
const toNumbers = (texts) =>
  mapValues(texts, (text) => (/^-?\d+$/.test(text) ? BigInt(text) : new LosslessNumber(text)));
const toTexts = (numbers) => mapValues(numbers, String);
const toStatus = ({ state, attempts, error, then, onDead }) => ({
  state,
  attempts,
  error,
  then: then?.id,
  on_dead: onDead?.id,
});
const toBatch = ({ state, tasks = null, done, dead }) => ({ state, tasks, done, dead });
const toNext = (task) => task && tiffin.queue(task.queue).task(task.name, toNumbers(task.numbers), toOptions(task));

function toOptions({ id, priority, group, batch, track, debounce, ...task }) {
  return {
    id,
    priority,
    group,
    batch,
    track,
    debounce: debounce && { key: debounce.key, wait: debounce.wait_ms, maxWait: debounce.max_wait_ms },
    dedupeKey: task.dedupe_key,
    dedupeUntil: task.dedupe_until,
    delay: task.delay_ms,
    timeout: task.timeout_ms,
    maxAttempts: task.max_attempts,
    then: toNext(task.then),
    onDead: toNext(task.on_dead),
  };
}

function toParent({ kind, ...parent }) {
  return kind === "done" ? { ...parent, result: toTexts(parent.result) } : parent;
}

function gate(id) {
  if (!gates.has(id)) {
    const made = {};
    made.opened = new Promise((resolve) => {
      made.open = resolve;
    });
    gates.set(id, made);
  }
  return gates.get(id);
}

const reported = (handler) => async (task) => {
  deliveries.set(task.id, task);
  say({ event: "started", id: task.id });
  try {
    return await handler(task);
  } finally {
    say({ event: "returned", id: task.id });
  }
};

const handlers = {
  echo: reported(({ payload }) => payload),
  fail: reported(() => Outcome.fail("it can never work")),
  hold: reported(async ({ id, payload, signal }) => {
    signal.addEventListener("abort", () => say({ event: "stopped", id }));
    await gate(id).opened;
    return payload;
  }),
};

const commands = {
  token({ value }) {
    token = value;
  },
  async connect({ url, deadline_ms }) {
    await tiffin?.close();
    tiffin = new Tiffin({ url, token: () => token, deadline: deadline_ms });
  },
  submit: (task) => tiffin.queue(task.queue).submit(task.name, toNumbers(task.numbers), toOptions(task)),
  wait: async ({ queue, id, timeout_ms }) => toStatus(await tiffin.queue(queue).wait(id, { timeout: timeout_ms })),
  result: async ({ queue, id, timeout_ms }) => toTexts(await tiffin.queue(queue).result(id, { timeout: timeout_ms })),
  cancel: async ({ queue, id }) => toStatus(await tiffin.queue(queue).cancel(found.get(id) ?? id)),
  run_now: async ({ queue, id }) => toStatus(await tiffin.queue(queue).runNow(found.get(id) ?? id)),
  async find({ queue, group, due_before_ms }) {
    const items = [];
    for await (const task of tiffin
      .queue(queue)
      .find({ state: "scheduled", group, dueBefore: new Date(due_before_ms) })) {
      found.set(task.id, task);
      items.push({ id: task.id, numbers: toTexts(task.payload), priority: task.priority, run_at_ms: +task.runAt });
    }
    return items;
  },
  delivery({ id }) {
    const { priority, group = null, maxAttempts, parent } = deliveries.get(id);
    return { priority, group, max_attempts: maxAttempts, parent: parent && toParent(parent) };
  },
  open_batch: ({ id, then, timeout_ms }) => tiffin.batch(id).open(toNext(then), { timeout: timeout_ms }).then(toBatch),
  close_batch: ({ id, tasks }) => tiffin.batch(id).close(tasks).then(toBatch),
  batch_status: ({ id }) => tiffin.batch(id).status().then(toBatch),
  abandon_batch: ({ id }) => tiffin.batch(id).abandon().then(toBatch),
  async put({ customer, namespace, numbers, if_version }) {
    await tiffin.metadata.put(customer, namespace, toNumbers(numbers), { ifVersion: if_version });
  },
  async increment({ customer, namespace, numbers, idempotency_key }) {
    await tiffin.metadata.increment(customer, namespace, toNumbers(numbers), { idempotencyKey: idempotency_key });
  },
  read: async ({ customer, namespace }) =>
    toTexts((await tiffin.metadata.read(customer, { consistent: true })).namespaces[namespace].data),
  async work({ queue, concurrency, drain_ms, max_run_ms }) {
    worker = tiffin.queue(queue).work(handlers, { concurrency, drainTimeout: drain_ms, maxRunTime: max_run_ms });
    const drained = new Promise((resolve) => {
      onDrained = resolve;
    });
    await worker.ready;
    await drained;
  },
  drain() {
    onDrained(worker.stop());
  },
  extend({ id }) {
    deliveries.get(id).extend();
  },
  finish({ id }) {
    gate(id).open();
  },
};

async function obey(command) {
  try {
    say({ call: command.call, value: (await commands[command.op](command)) ?? null });
  } catch (failure) {
    if (!(failure instanceof TiffinError)) {
      throw failure;
    }
    say({ call: command.call, error: { status: failure.status, outcome: failure.outcome, message: failure.message } });
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  void obey(JSON.parse(line));
}
await tiffin.close();
