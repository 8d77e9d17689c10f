import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { Tiffin } from "tiffin-client";
import { setUp, until } from "./fake-node.mjs";

const names = (count) => Array.from({ length: count }, (_, index) => `t${index}`);
const hold = () => {};

describe("calls", { concurrency: true }, () => {
  test("submits gather into bounded frames, in order, and each gets its own id", async (t) => {
    const { node, queue } = await setUp(t);
    const all = names(2500);
    assert.deepEqual(await Promise.all(all.map((name) => queue.submit(name))), all);
    await Promise.all(names(3).map((name) => queue.submit(name, "x".repeat(100_000))));

    assert.deepEqual(
      node.calls.map((call) => call.body.tasks.length),
      [1000, 1000, 500, 2, 1],
    );
  });

  test("an invalid task fails only its caller, and the rest keep their order", async (t) => {
    const stored = [];
    const answer = (call) => {
      if (call.body.tasks.some((task) => task.name === "t7")) {
        return call.refuse(400, "not_stored");
      }
      stored.push(...call.body.tasks.map((task) => task.name));
      call.accept();
    };
    const { queue } = await setUp(t, { answer });
    const results = await Promise.allSettled(names(20).map((name) => queue.submit(name)));

    assert.deepEqual(stored, names(20).toSpliced(7, 1));
    assert.deepEqual([results[7].reason.status, results[7].reason.outcome], [400, "not_stored"]);
  });

  test("a missing batch or scope fails only the callers that need it", async (t) => {
    const answer = (call) => {
      const [gone, secret] = ['"batch":"gone"', '"queue":"secret"'].map((text) => call.text.includes(text));
      return gone || secret ? call.refuse(gone ? 404 : 403, "not_stored") : call.accept();
    };
    const { node, tiffin, queue } = await setUp(t, { answer });
    const statuses = async (all) =>
      (await Promise.allSettled(all.map((options) => queue.submit("t", 1, options)))).map((end) => end.reason?.status);
    const deep = { then: { name: "next", onDead: tiffin.queue("secret").task("alert") } };

    assert.deepEqual(await statuses([{ batch: "gone" }, { batch: "gone" }, { batch: "gone" }]), [404, 404, 404]);
    assert.equal(node.calls.length, 1);
    assert.deepEqual(await statuses([{ batch: "gone" }, { batch: "open" }, {}]), [404, undefined, undefined]);
    assert.deepEqual(await statuses([{ then: { name: "next" } }, deep]), [undefined, 403]);
  });

  test("find passes over empty pages, and asks for none that it doesn't need", async (t) => {
    const item = (id) => ({ id, payload_base64: "/w==", key: null, run_at: "2030-01-01T00:00:00Z" });
    const pages = [[], [item("a")], [], [item("b")], [item("c")]];
    const answer = ({ body: { cursor = "0" }, reply }) => reply({ items: pages[cursor], next: `${+cursor + 1}` });
    const { node, queue } = await setUp(t, { answer });
    const found = [];
    for await (const { id, payload, key } of queue.find({ state: "scheduled", dueAfter: new Date(0) })) {
      if (found.push([id, payload[0], key]) === 2) {
        break;
      }
    }

    assert.deepEqual(found, [
      ["a", 255, undefined],
      ["b", 255, undefined],
    ]);
    assert.deepEqual(
      node.calls.map(({ body }) => body.due_after),
      Array(4).fill("1970-01-01T00:00:00.000Z"),
    );
    await assert.rejects(queue.find({ state: "queued", due: 1 }).next(), { status: 400, message: /no option "due"/ });
  });

  test("after a broken connection only harmless calls are repeated", async (t) => {
    const { node, tiffin, queue } = await setUp(t, { answer: hold });
    const lost = { status: 503, outcome: "unknown" };
    const calls = Promise.all([
      assert.rejects(queue.submit("plain"), lost),
      assert.rejects(queue.submit("lapsing", 1, { dedupeKey: "k", dedupeUntil: "started" }), lost),
      assert.rejects(tiffin.metadata.put("1", "prefs", {}), lost),
      queue.submit("once", 1, { dedupeKey: "k" }),
      tiffin.metadata.put("2", "prefs", {}, { idempotencyKey: "k" }),
      tiffin.metadata.read("3"),
    ]);
    await until(() => node.calls.length === 4);
    node.answer = (call) => call.accept();
    node.sockets[0].cut();
    await calls;

    const repeated = node.calls
      .slice(4)
      .map(({ body }) => body.customer_id ?? body.tasks.map((task) => task.name).join());
    assert.deepEqual(repeated.sort(), ["2", "3", "once"]);
  });

  for (const status of [503, 401]) {
    test(`after a close with ${status} every unanswered call is sent again`, async (t) => {
      const answer = (call) => (node.sockets.length === 1 ? call.socket.close(status) : call.accept());
      const { node, queue } = await setUp(t, { answer });

      assert.equal(await queue.submit("plain"), "plain");
      assert.equal(node.calls.length, 2);
    });
  }

  test("a 503 that stored nothing is tried again, and no other refusal is", async (t) => {
    const refusals = [
      [503, "not_stored"],
      [503, "unknown"],
      [429, "not_stored"],
    ];
    const { node, queue } = await setUp(t, { answer: (call) => call.refuse(...refusals.shift()) });

    await assert.rejects(queue.submit("a"), { status: 503, outcome: "unknown" });
    await assert.rejects(queue.submit("b"), { status: 429, outcome: "not_stored", message: "refused" });
    assert.equal(node.calls.length, 3);
  });

  test("a refusal can't clear the doubt of an earlier send", async (t) => {
    const answer = (call) => (node.calls.length === 1 ? call.socket.cut() : call.refuse(429, "not_stored"));
    const { node, queue } = await setUp(t, { answer });

    await assert.rejects(queue.submit("a", 1, { dedupeKey: "k" }), { status: 429, outcome: "unknown" });
  });

  test("a call that was never sent fails at its deadline as not stored", async (t) => {
    const { node, queue } = await setUp(t, { deadline: 300 });
    node.refuseWith = 502;

    await assert.rejects(queue.submit("a"), { status: 503, outcome: "not_stored", message: /no connection to http/ });
  });

  test("a call that is never answered fails at its deadline as unknown", async (t) => {
    const { node, queue } = await setUp(t, { answer: hold, deadline: "1s" });

    // On a slow machine the first may run out before there is a connection.
    await until(async () => (await queue.submit("a").catch((failure) => failure)).outcome === "unknown");
    await until(() => node.calls.length > 0);
  });

  test("memory is bounded, and comes back", async (t) => {
    const { queue } = await setUp(t, { bufferBytes: 10_000 });
    const first = queue.submit("a", "x".repeat(6000));

    await assert.rejects(queue.submit("b", "é".repeat(3000)), { status: 429, outcome: "not_stored" });
    await assert.rejects(queue.submit("c", "x".repeat(10_000)), { status: 413, outcome: "not_stored" });
    await first;
    assert.equal(await queue.submit("d", "x".repeat(6000)), "d");
  });

  test("bad input is refused by name, and nothing is sent", async (t) => {
    const { node, tiffin, queue } = await setUp(t);
    const cycle = {};
    cycle.self = cycle;
    for (const [call, message] of [
      [() => queue.submit("a", { total: Number.NaN }), /"total" is NaN/],
      [() => queue.submit("a", { tags: new Set([1]) }), /"tags" is a Set/],
      [() => queue.submit("a", cycle), /circular/],
      [() => queue.submit("a", 1, { dedupe_key: "k" }), /no option "dedupe_key"/],
      [() => queue.submitAll([{ name: "a", delay: "soon" }]), /delay must be/],
      [() => tiffin.metadata.put("1", "prefs", {}, { version: 1 }), /no option "version"/],
    ]) {
      await assert.rejects(call, { name: "TiffinError", status: 400, outcome: "not_stored", message });
    }
    assert.throws(() => new Tiffin({ url: "localhost:8080" }), /url must be like/);
    assert.throws(() => new Tiffin({ url: node.url, deadline: "30d" }), /deadline must be at most/);
    assert.throws(() => queue.work({}), /a function for each task name/);
    assert.throws(() => queue.work({ run() {} }, { concurrency: 0 }), /concurrency must be/);
    assert.deepEqual(node.sockets, []);
  });

  test("waits hold up no other call, and end with their signal or the client", async (t) => {
    const { node, tiffin, queue } = await setUp(t, { answer: (call) => call.body.wait || call.accept() });
    const caller = new AbortController();
    const aborted = assert.rejects(queue.wait("a", { signal: caller.signal }), { name: "AbortError" });
    const waits = names(600).map((id) => assert.rejects(queue.wait(id, { timeout: "1h" }), /this client is closed/));
    await until(() => node.calls.length === 601);

    assert.equal(await queue.submit("a"), "a");
    caller.abort();
    await aborted;
    await tiffin.close();
    await Promise.all(waits);
  });

  test("a wait goes on after an early answer, a 429 or a 503", async (t) => {
    const steps = [
      (call) => call.reply({ state: "running" }),
      (call) => call.refuse(429),
      (call) => call.refuse(503),
      (call) => call.reply({ state: "done", result: 7 }),
    ];
    const { queue } = await setUp(t, { answer: (call) => steps.shift()(call) });

    assert.equal(await queue.result("a"), 7);
  });

  test("close lets open calls end, and refuses new ones", async (t) => {
    const { tiffin, queue } = await setUp(t);
    const open = queue.submit("a");
    await tiffin.close();

    assert.equal(await open, "a");
    await assert.rejects(queue.submit("b"), { outcome: "not_stored", message: "this client is closed" });
  });

  test("a refused token fails the call, and a renewed one goes out unasked", async (t) => {
    let token = "old";
    const { node, queue } = await setUp(t, { token: async () => token });
    node.refuseWith = 401;
    await assert.rejects(queue.submit("a"), { status: 401, outcome: "not_stored" });
    node.refuseWith = undefined;
    await queue.submit("b");
    const [socket] = node.sockets;
    token = "new";

    await until(() =>
      socket.frames.some(({ type, headers }) => type === "ping" && headers?.authorization === "Bearer new"),
    );
    await queue.submit("c");
    assert.equal(socket.authorization, "Bearer old");
    assert.match(node.calls.at(-1).text, /Bearer new/);
  });

  test("a certificate is checked, against ca if that is given", async (t) => {
    const tls = { cert: readFileSync(process.env.TLS_CERT), key: readFileSync(process.env.TLS_KEY) };

    await assert.rejects((await setUp(t, { tls })).queue.submit("a"), /certificate .* is refused/);
    assert.equal(await (await setUp(t, { tls, ca: tls.cert })).queue.submit("a"), "a");
  });

  test("a silent link is replaced, and a quiet one is kept", async (t) => {
    const quiet = await setUp(t);
    await quiet.queue.submit("a");
    const answer = (call) => (node.sockets.length === 1 ? call.socket.socket.pause() : call.accept());
    const { node, queue } = await setUp(t, { answer });

    await assert.rejects(queue.submit("a"), { outcome: "unknown", message: /silent for 10 s/ });
    await Promise.all([queue.submit("b"), quiet.queue.submit("b")]);
    assert.deepEqual([node.sockets.length, quiet.node.sockets.length], [2, 1]);
  });
});

// It runs after the others, since it moves the process's clock.
test("a submit after a block that began just after a tick waits for a new connection", async (t) => {
  const { port1, port2 } = new MessageChannel();
  t.after(() => port1.close());
  let onTick;
  const token = () => {
    onTick?.();
    return "token";
  };
  const { node, queue } = await setUp(t, { token });
  await queue.submit("a");
  // A port's message comes after the timers and before their immediates, as a task from a socket does.
  onTick = () => port1.postMessage("task");
  await once(port2, "message");
  const now = performance.now.bind(performance);
  t.mock.method(performance, "now", () => now() + 13_000);
  node.sockets[0].cut();

  assert.equal(await queue.submit("b"), "b");
});
