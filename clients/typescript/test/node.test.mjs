import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { context, propagation, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { W3CTraceContextPropagator } from "@opentelemetry/core";
import { LosslessNumber, Outcome, TaskNotDoneError, Tiffin } from "tiffin-client";
import { gate, until } from "./fake-node.mjs";
import { http, setUp, url } from "./real-node.mjs";

describe("on a real node", { concurrency: true }, () => {
  test("each outcome has its effect", async (t) => {
    const { queue, warnings } = await setUp(t, { max_attempts: 2 });
    let released = false;
    queue.work({
      throws: ({ attempt }) => (attempt === 1 ? Promise.reject(new Error("oven is cold")) : attempt),
      retries: () => Outcome.retry("still cold", "10ms"),
      fails: () => {
        throw Outcome.fail(new Error("no oven 🔥"));
      },
      releases: ({ attempt }) => {
        released = !released;
        return released ? Outcome.release(10) : attempt;
      },
    });
    const ids = await queue.submitAll(["throws", "retries", "fails", "releases"].map((name) => ({ name })));
    const ends = await Promise.all(ids.map((id) => queue.wait(id)));

    assert.deepEqual(
      ends.map(({ state, attempts, result, error }) => [state, attempts, result ?? error]),
      [
        ["done", 2, 2],
        ["dead", 2, "still cold"],
        ["dead", 1, "no oven 🔥"],
        ["done", 1, 1],
      ],
    );
    await assert.rejects(
      queue.result(ids[2]),
      (failure) => failure instanceof TaskNotDoneError && failure.status === 409,
    );
    assert.match(warnings.join(), /failed at attempt 1: oven is cold/);
  });

  test("numbers, texts and bytes make the round trip unchanged", async (t) => {
    const { queue } = await setUp(t);
    queue.work({ echo: ({ payload }) => payload, hex: ({ payload }) => payload.toString("hex") });
    const exact = (digits) => new LosslessNumber(digits);
    for (const payload of [
      { plain: [0, -1, 19.9, 2 ** 53 - 1, 0.1 + 0.2, 6.02e23, 5e-324, null, {}], text: ":12345678901234567890 \u0000" },
      [2n ** 53n + 1n, -(10n ** 40n), 7],
      { price: exact("0.1234567890123456789"), huge: exact("1E+400"), tiny: exact("1E-400") },
      exact("9007199254740993.5"),
      { ["__proto__"]: { isLosslessNumber: true, value: "1" }, big: 2n ** 64n },
    ]) {
      assert.deepEqual(await queue.result(await queue.submit("echo", payload)), payload);
    }
    const id = await queue.submit("echo", [2n ** 64n, exact("0.10000000000000000001")]);
    await queue.wait(id);
    assert.match(
      await http("GET", `queues/${queue.name}/tasks/${id}`),
      /\[18446744073709551616,0.10000000000000000001]/,
    );
    assert.equal(await queue.result(await queue.submit("hex", Uint8Array.of(9, 0, 255, 9).subarray(1, 3))), "00ff");
  });

  test("a task's options reach the node, and a scheduled one can be cancelled", async (t) => {
    const { queue } = await setUp(t);
    queue.work({ show: ({ id, key, headers }) => ({ id, key, headers }) });
    const shown = { id: "a/1", key: "42", headers: { shop: "pune" } };
    const [runAt, expiresAt] = [1, 2].map((hours) => new Date(Date.now() + hours * 3_600_000));
    await queue.submit("show", null, { ...shown, dedupeKey: "k", timeout: "1m", maxAttempts: 1, delay: 1, expiresAt });
    const later = await queue.submit("show", null, { runAt });

    assert.deepEqual(await queue.result("a/1"), shown);
    assert.deepEqual((await queue.status(later)).runAt, runAt);
    await assert.rejects(queue.result(later, { timeout: 100 }), { status: 408, message: /is still scheduled/ });
    assert.equal((await queue.cancel(later)).state, "cancelled");
    await assert.rejects(queue.cancel("a/1"), { status: 409 });
    await assert.rejects(queue.status("absent"), { status: 404, outcome: undefined });
  });

  test("a cancel aborts the handler's signal, and its slot is offered again once it returns", async (t) => {
    const { queue } = await setUp(t);
    const [started, end] = [gate(), gate()];
    const slow = ({ signal }) => {
      started.open([once(signal, "abort")]);
      return end;
    };
    const worker = queue.work({ slow, quick: () => 1 }, { concurrency: 1 });
    const id = await queue.submit("slow");
    const [aborted] = await started;
    await queue.cancel(id);
    await aborted;
    await until(() => !worker.attached);
    end.open();

    assert.equal(await queue.result(await queue.submit("quick")), 1);
  });

  test("a handler outlives its time-out, and a drain waits for it", async (t) => {
    const { queue } = await setUp(t, { timeout: "9s" });
    const started = gate();
    const slow = () => {
      started.open();
      return sleep(11_000);
    };
    const worker = queue.work({ slow });
    const id = await queue.submit("slow");
    await started;
    await worker.stop();

    const { state, attempts } = await queue.wait(id);
    assert.deepEqual([state, attempts], ["done", 1]);
  });

  test("a worker is refused for a missing queue or a wrong token", async (t) => {
    const { tiffin } = await setUp(t);

    await assert.rejects(tiffin.queue("absent").work({ run() {} }).ready, { status: 404, message: /absent/ });
    await assert.rejects(new Tiffin({ url, token: "wrong" }).queue("absent").work({ run() {} }).ready, { status: 401 });
  });

  test("OpenTelemetry's span goes from the submitter to the handler", async (t) => {
    context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
    propagation.setGlobalPropagator(new W3CTraceContextPropagator());
    const { queue } = await setUp(t);
    queue.work({ traced: () => sleep(1).then(() => trace.getSpanContext(context.active()).traceId) });
    const span = { traceId: "c".repeat(32), spanId: "d".repeat(16), traceFlags: 1 };
    const id = await context.with(trace.setSpanContext(context.active(), span), () => queue.submit("traced"));

    assert.equal(await queue.result(id), span.traceId);
  });

  test("partial writes change lists and apply a JSON Patch", async (t) => {
    const { tiffin, queue } = await setUp(t);
    const { metadata } = tiffin;
    const { name } = queue;
    await http("PUT", `namespaces/${name}`, '{"owner": "tests", "schema": {}}');

    assert.equal((await metadata.add("p1", name, { "/tags": ["a", "b", 2n ** 64n] })).version, 1);
    assert.equal((await metadata.add("p1", name, { "/tags": ["a"] })).version, 1);
    assert.equal((await metadata.remove("p1", name, { "/tags": ["a", "z"] }, { ifVersion: 1 })).version, 2);
    const patch = [
      { op: "test", path: "/tags/0", value: "b" },
      { op: "add", path: "/tags/0", value: null },
    ];
    for (const _repeat of [1, 2]) {
      assert.equal((await metadata.jsonPatch("p1", name, patch, { idempotencyKey: name })).version, 3);
    }
    await assert.rejects(metadata.jsonPatch("p1", name, patch), { status: 409, outcome: "not_stored" });
    assert.deepEqual((await metadata.read("p1")).namespaces[name].data, { tags: [null, "b", 2n ** 64n] });
  });

  test("a document's history comes through every page", async (t) => {
    const { tiffin, queue } = await setUp(t);
    const { metadata } = tiffin;
    const { name } = queue;
    await http("PUT", `namespaces/${name}`, '{"owner": "tests", "schema": {}, "history": "1h"}');
    const first = await metadata.put("h1", name, { n: 2n ** 64n });
    await Promise.all(Array.from({ length: 100 }, () => metadata.increment("h1", name, { "/m": 1 })));
    const deleted = await metadata.delete("h1", name);

    const versions = [];
    for await (const entry of metadata.history("h1", name)) versions.push(entry);

    assert.equal(versions.length, 102);
    assert.deepEqual(versions[0], { ...deleted, by: "admin", deleted: true });
    assert.deepEqual(versions.at(-1), { ...first, by: "admin", deleted: false, data: { n: 2n ** 64n } });
  });

  test("every metadata call works", async (t) => {
    const { tiffin, queue } = await setUp(t);
    const { metadata } = tiffin;
    const { name } = queue;
    await http("PUT", `namespaces/${name}`, '{"owner": "tests", "schema": {"properties": {"spice": {"maximum": 5}}}}');
    const read = async () => (await metadata.read("c1", { namespaces: [name], consistent: true })).namespaces[name];

    await assert.rejects(metadata.put("c1", name, {}, { ifExists: true }), { status: 412, outcome: "not_stored" });
    const first = await metadata.put("c1", name, { spice: 1, diet: "any", count: 2n ** 53n }, { ifVersion: 0 });
    assert.deepEqual(await read(), { ...first, data: { spice: 1, diet: "any", count: 2n ** 53n } });
    await metadata.patch("c1", name, { diet: null }, { ifVersion: first.version });
    await assert.rejects(metadata.patch("c1", name, { spice: 6 }), ({ errors }) => errors[0].pointer === "/spice");
    for (const _repeat of [1, 2]) {
      await metadata.increment("c1", name, { "/count": 1, "/spent": 19.9 }, { idempotencyKey: name });
    }
    const found = await metadata.lookup(["c2", "c1"], { namespaces: [name], consistent: true });
    assert.deepEqual(
      found.map(({ customerId, namespaces, source }) => [customerId, namespaces[name]?.data, source]),
      [
        ["c2", undefined, "store"],
        ["c1", { spice: 1, count: 2n ** 53n + 1n, spent: 19.9 }, "store"],
      ],
    );
    await metadata.delete("c1", name);
    assert.equal(await read(), undefined);
    await metadata.put("c1", name, {});
    await metadata.erase("c1");
    assert.equal(await read(), undefined);
  });
});
