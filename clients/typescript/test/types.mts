// Compiled against the installed package, and never run. A line that should not compile fails the test if it does.
import { type Handlers, LosslessNumber, Outcome, type TaskOptions, type TaskStatus, Tiffin } from "tiffin-client";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function typeOf<Actual>(value: Actual): { is<Expected>(same: Same<Actual, Expected>): void };

interface Kitchen {
  cook(order: { dish: string }): { minutes: number };
  scan(photo: Buffer): Promise<string>;
  clean(): void;
}
interface Namespaces {
  prefs: { spice: number; address: { city: string; floor?: number } };
  orders: { count: bigint | number };
}

const tiffin = new Tiffin<Namespaces>({ token: async () => "secret", deadline: "5s" });
const kitchen = tiffin.queue<Kitchen>("kitchen");

const id = await kitchen.submit("cook", { dish: "dal" }, { delay: 250, key: undefined });
typeOf(await kitchen.result(id)).is<{ minutes: number }>(true);
typeOf(await kitchen.wait(id)).is<TaskStatus<{ minutes: number }>>(true);
typeOf(await kitchen.result<"scan">("an id from elsewhere")).is<string>(true);
await kitchen.submit("clean");
await kitchen.submitAll([{ name: "clean" }, { name: "cook", payload: { dish: "dal" }, key: "42" }]);
// @ts-expect-error: there is no such task
await kitchen.submit("bake", {});
// @ts-expect-error: the payload is missing
await kitchen.submit("cook");
// @ts-expect-error: the payload is another task's
await kitchen.submitAll([{ name: "scan", payload: { dish: "dal" } }]);
// @ts-expect-error: this is no duration
await kitchen.submit("clean", undefined, { delay: "soon" });
// @ts-expect-error: the id is another task's
await kitchen.result<"scan">(id);

const mail = tiffin.queue<{ send(to: string): void }>("mail");
const shared: TaskOptions = { priority: "high", dedupeUntil: "ended", debounce: { key: "7", wait: "1s" } };
await kitchen.submit("clean", undefined, shared);
await kitchen.submit("clean", undefined, {
  then: { name: "cook", payload: { dish: "dal" }, then: { name: "clean" } },
  onDead: mail.task("send", "asha", { then: { name: "send", payload: "ben" } }),
});
await tiffin.batch("b").open(mail.task("send", "asha"));
// @ts-expect-error: the next task's payload is wrong
await kitchen.submit("clean", undefined, { then: { name: "cook", payload: 7 } });
// @ts-expect-error: the next task is another queue's
await kitchen.submit("clean", undefined, { then: { name: "send", payload: "asha" } });
// @ts-expect-error: a callback names its queue
await tiffin.batch("b").open({ name: "clean" });
// @ts-expect-error: there is no such priority
await kitchen.submit("clean", undefined, { priority: "urgent" });
for await (const task of kitchen.find({ state: "scheduled", name: "cook" })) {
  typeOf(task.payload).is<{ dish: string }>(true);
  await kitchen.runNow(task);
}
for await (const task of kitchen.find({ state: "queued" })) {
  if (task.name === "scan") typeOf(task.payload).is<Buffer>(true);
}
mail.work({
  send({ parent }) {
    if (parent?.kind === "dead") typeOf(parent.error).is<string>(true);
    if (parent?.kind === "batch") typeOf(parent.done).is<number>(true);
  },
});

const handlers: Handlers<Kitchen> = {
  async cook({ payload, signal }) {
    typeOf(payload).is<{ dish: string }>(true);
    return signal.aborted ? Outcome.release("1s") : { minutes: 5 };
  },
  clean() {},
};
kitchen.work(handlers, { concurrency: 4 });
// @ts-expect-error: the result has the wrong type
kitchen.work({ cook: () => ({ minutes: "five" }) });
// @ts-expect-error: an object is no Outcome
kitchen.work({ scan: () => ({}) });
// @ts-expect-error: there is no such task
kitchen.work({ bake() {} });

const untyped = new Tiffin().queue("any");
typeOf(await untyped.result(await untyped.submit("anything", 1))).is<unknown>(true);
untyped.work({ anything: ({ payload }) => typeOf(payload).is<unknown>(true) });

const { namespaces } = await tiffin.metadata.read("42", { namespaces: ["prefs"] });
typeOf(namespaces.prefs?.data.spice).is<number | undefined>(true);
typeOf((await tiffin.metadata.lookup(["42"]))[0]?.namespaces.orders?.data.count).is<bigint | number | undefined>(true);
await tiffin.metadata.patch("42", "prefs", { address: { floor: null } });
await tiffin.metadata.increment("42", "orders", { "/count": 1n, "/spent": new LosslessNumber("0.1") });
// @ts-expect-error: it was not read
namespaces.orders;
// @ts-expect-error: a put needs the whole document
await tiffin.metadata.put("42", "prefs", { spice: 1 });
// @ts-expect-error: a pointer starts with a slash
await tiffin.metadata.increment("42", "orders", { count: 1 });
await tiffin.metadata.add("42", "prefs", { "/tags": ["a"] });
await tiffin.metadata.jsonPatch("42", "prefs", [{ op: "move", from: "/a", path: "/b" }]);
for await (const entry of tiffin.metadata.history("42", "prefs")) {
  // @ts-expect-error: it may be a delete
  entry.data;
  if (!entry.deleted) typeOf(entry.data.spice).is<number>(true);
}
// @ts-expect-error: the values go in a list
await tiffin.metadata.remove("42", "prefs", { "/tags": "a" });
// @ts-expect-error: a test needs a value
await tiffin.metadata.jsonPatch("42", "prefs", [{ op: "test", path: "/spice" }]);
