import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, test } from "node:test";
import { gate, setUp, until } from "./fake-node.mjs";

/** Starts a worker whose handlers ignore their signals, and run until the test calls `finish`. */
async function startWorker(t, options) {
  const { node, queue } = await setUp(t);
  const started = new Map();
  const run = (task) => {
    started.set(task.id, { task, end: gate() });
    return started.get(task.id).end;
  };
  const worker = queue.work({ run }, { drainTimeout: "1m", ...options });
  await worker.ready;
  const finish = async (id, result) => (await until(() => started.get(id))).end.open(result);
  const signal = (id) => started.get(id).task.signal;
  return { node, worker, started, finish, signal, first: node.sockets[0] };
}

describe("a worker", { concurrency: true }, () => {
  test("settles tasks that end together in one frame", async (t) => {
    const { first, started } = await startWorker(t, { concurrency: 3 });
    first.deliver(["a", "b", "c"]);
    await until(() => started.size === 3);
    for (const { end } of started.values()) {
      end.open();
    }

    await until(() => first.outcomes.length === 3);
    assert.equal(first.settles.filter((frame) => frame.some(({ outcome }) => outcome === "done")).length, 1);
    assert.deepEqual(first.credits, [3]);
  });

  test("keeps a stopped handler's slot, extends what waits for it, and releases it only once it returns", async (t) => {
    const { first, started, finish, signal } = await startWorker(t, { concurrency: 1 });
    first.deliver(["a"]);
    first.push({ stop: ["a"] });
    first.deliver(["b"], { timeout: "60ms" });
    await until(() => first.settles.flat().filter(({ delivery }) => delivery === "b").length >= 2);

    assert.match(signal("a").reason.message, /Tiffin stopped the task/);
    assert.deepEqual([[...started.keys()], first.credits, first.outcomes], [["a"], [1, 0], []]);
    await finish("a");
    await finish("b");
    await until(() => first.outcomes.length > 1 && first.credits.length === 3);
    assert.deepEqual(first.outcomes, ["a:release", "b:done"]);
    assert.deepEqual(first.credits, [1, 0, 1]);
  });

  test("releases at once a stopped task that never began", async (t) => {
    const { first, started, finish } = await startWorker(t, { concurrency: 1 });
    first.deliver(["a", "b"]);
    first.push({ stop: ["b"] });
    await until(() => first.outcomes.length > 0);
    await finish("a");

    await until(() => first.outcomes.length > 1);
    assert.deepEqual([first.outcomes, [...started.keys()]], [["b:release", "a:done"], ["a"]]);
  });

  test("retries a task whose handler hangs, and stops offering its slot", async (t) => {
    const { first, finish, signal, worker } = await startWorker(t, { concurrency: 2, maxRunTime: 100 });
    first.deliver(["a"], { timeout: "30ms" });
    await until(() => first.credits.length === 2 && first.outcomes.length > 0);

    assert.deepEqual([first.outcomes, first.credits, worker.running], [["a:retry"], [2, 1], 1]);
    assert.match(first.settles.flat().at(-1).error, /maxRunTime/);
    assert.ok(signal("a").aborted);
    await finish("a");
  });

  test("gives a task its own time-out, and more after each extend()", async (t) => {
    const { first, started, finish } = await startWorker(t, { maxRunTime: 0 });
    first.deliver(["long"], { timeout: "1m" });
    first.deliver(["busy", "idle"], { timeout: "3s" });
    const { extend } = (await until(() => started.get("busy"))).task;
    await until(() => extend() ?? first.outcomes.length > 0);
    await Promise.all(["long", "busy", "idle"].map((id) => finish(id)));

    await until(() => first.outcomes.length === 3);
    assert.deepEqual(first.outcomes, ["idle:retry", "long:done", "busy:done"]);
  });

  test("releases a task that waits behind a handler that ignores its signal", async (t) => {
    const { first, finish } = await startWorker(t, { concurrency: 1 });
    first.deliver(["a"]);
    first.push({ stop: ["a"] });
    first.deliver(["b"]);

    await until(() => first.outcomes.length > 0);
    assert.deepEqual(first.outcomes, ["b:release"]);
    await finish("a");
  });

  test("moves to a second connection when its node is leaving, and settles on the first", async (t) => {
    const { node, first, finish, signal } = await startWorker(t, { concurrency: 3 });
    first.deliver(["a", "b"]);
    first.push({ leaving: true });
    const second = await until(() => node.sockets[1]?.credits.length && node.sockets[1]);
    second.deliver(["c"]);
    await finish("c");
    await finish("a");
    await until(() => second.credits.length === 2);
    assert.deepEqual([first.closed, signal("b").aborted], [false, false]);
    await finish("b");
    await until(() => first.closed && second.credits.length === 3 && second.outcomes.length > 0);

    assert.deepEqual([first.outcomes, second.outcomes, second.credits], [["a:done", "b:done"], ["c:done"], [1, 2, 3]]);
    assert.deepEqual(node.warnings, []);
  });

  test("stops a lost connection's handlers, and attaches again through refusals", async (t) => {
    const { node, first, started, finish, signal, worker } = await startWorker(t, { concurrency: 2 });
    first.deliver(["a"]);
    await until(() => started.has("a"));
    node.answerWorker = (call) => (node.sockets.length === 2 ? call.refuse(404) : call.reply({}));
    first.cut();
    await once(signal("a"), "abort");
    await until(() => worker.attached);
    await finish("a");

    await until(() => node.sockets[2].credits.length === 2);
    assert.deepEqual([node.sockets[2].credits, node.sockets[2].outcomes], [[1, 2], []]);
    assert.equal(node.warnings.length, 2);
  });

  test("drains: it detaches, releases what never started, and closes once its settles are answered", async (t) => {
    const { node, first, started, finish, worker } = await startWorker(t, { concurrency: 1 });
    first.deliver(["a", "b"]);
    await until(() => started.has("a"));
    const unanswered = [];
    node.answerWorker = (call) => unanswered.push(call);
    const stopped = worker.stop();
    await until(() => first.credits.length === 2);
    first.deliver(["c"]);
    await finish("a");
    await until(() => first.outcomes.length === 1);
    unanswered.find((call) => call.address.endsWith("detach")).reply({});
    await until(() => first.outcomes.length === 3);

    // A ping shows that the socket is still open a while later.
    const frames = first.frames.length;
    await until(() => first.frames.length > frames);
    for (const call of unanswered) {
      call.reply({});
    }
    await stopped;
    await until(() => first.closed);
    assert.deepEqual([first.outcomes, [...started.keys()]], [["a:done", "b:release", "c:release"], ["a"]]);
  });

  test("gives up a drain at its time-out", async (t) => {
    const { first, started, signal, worker } = await startWorker(t, { drainTimeout: 50 });
    first.deliver(["a"]);
    await until(() => started.has("a"));
    await worker.stop();
    await until(() => first.closed);

    assert.match(signal("a").reason.message, /drainTimeout/);
    assert.deepEqual([first.credits, first.outcomes], [[10, 0], []]);
  });

  test("ends a task as done though its result can't be sent, and repeats a refused settle", async (t) => {
    const { node, first, finish } = await startWorker(t);
    const applied = [];
    let busy = true;
    node.answerWorker = (call) => {
      if (busy || call.text.length > 1000) {
        call.refuse(busy ? 503 : 413);
        busy = false;
      } else {
        applied.push(...(call.body.results ?? []).map(({ delivery, outcome, result }) => [delivery, outcome, result]));
        call.reply({});
      }
    };
    first.deliver(["a", "b", "c", "d"]);
    await Promise.all([
      finish("a", "x".repeat(2000)),
      finish("b", 1),
      finish("c", 0 / 0),
      finish("d", "x".repeat(5 << 20)),
    ]);

    await until(() => applied.length === 4);
    assert.deepEqual(applied.sort(), [
      ["a", "done", undefined],
      ["b", "done", 1],
      ["c", "done", undefined],
      ["d", "done", undefined],
    ]);
  });

  test("loses no outcome with a result that the node can't parse", async (t) => {
    const { node, first, started, worker } = await startWorker(t);
    const applied = [];
    node.answerWorker = (call) => {
      if (/\d{1001}/.test(call.text)) {
        call.refuse(400);
      } else {
        applied.push(...(call.body.results ?? []).map(({ delivery, result }) => [delivery, result]));
        call.reply({});
      }
    };
    first.deliver(["a", "b"]);
    await until(() => started.size === 2);
    started.get("a").end.open(10n ** 1000n);
    started.get("b").end.open(1);
    await worker.stop();

    assert.deepEqual(applied, [
      ["a", undefined],
      ["b", 1],
    ]);
  });

  test("reports any exception as whole text", async (t) => {
    const { node, queue } = await setUp(t);
    const run = ({ payload }) => Promise.reject(Object.assign(new Error(), { message: payload }));
    await queue.work({ run }, { concurrency: 1 }).ready;
    const [socket] = node.sockets;
    for (const [id, payload] of [{ code: 7 }, ["no", "gas"], `${"x".repeat(4095)}🔥`].entries()) {
      socket.deliver([`${id}`], { payload });
    }

    await until(() => socket.outcomes.length === 3);
    assert.deepEqual(
      socket.settles.flat().flatMap(({ error }) => error ?? []),
      ["{ code: 7 }", "[ 'no', 'gas' ]", `${"x".repeat(4095)}\ufffd`],
    );
  });

  test("waits for a node that is down, and can be stopped meanwhile", async (t) => {
    const { node, queue } = await setUp(t);
    node.refuseWith = 503;
    const [patient, stopped] = [queue.work({ run() {} }), queue.work({ run() {} })];
    await until(() => node.warnings.length >= 2);
    await stopped.stop();
    node.refuseWith = undefined;

    await patient.ready;
    await assert.rejects(stopped.ready, /stopped before/);
  });

  test("passes a task's trace to its handler's submits, and to no other task", async (t) => {
    const { node, queue } = await setUp(t);
    await queue.work({ run: async ({ id }) => queue.submit(await id) }, { concurrency: 1 }).ready;
    const trace = { traceparent: `00-${"a".repeat(32)}-${"b".repeat(16)}-01`, tracestate: "shop=1" };
    node.sockets[0].deliver(["traced"], { headers: { ...trace, other: "x" } });
    node.sockets[0].deliver(["plain"]);

    await until(() => node.calls.length === 2);
    assert.deepEqual(
      node.calls.map((call) => call.body.tasks),
      [[{ name: "traced", headers: trace }], [{ name: "plain" }]],
    );
  });
});
