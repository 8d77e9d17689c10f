// Submits tasks to the queue "sums" and works them, with nothing but the stock client. A failed assertion exits with 1.
const assert = require('node:assert/strict');
const EventBus = require('@vertx/eventbus-bridge-client.js');

const CREDITS = 7;
const address = 'tiffin.worker.sums';
const bus = new EventBus(`${process.env.TIFFIN_URL}/eventbus`);
const call = (to, body) =>
  new Promise((resolve, reject) => bus.send(to, body, (error, reply) => (error ? reject(error) : resolve(reply.body))));

const sums = Array.from({length: 200}, (_, n) => ({name: 'add', id: `sum-${n}`, key: `k${n % 20}`, payload: [n, n]}));
const tasks = [...sums, {name: 'flaky', id: 'flaky', payload: 'é 🍛'}, {name: 'broken', id: 'broken'}];
const open = new Set(tasks.map(task => task.id));
const lastOfKey = new Map();
let unsettled = 0;

function answer(task) {
  if (task.name === 'flaky' && task.attempt === 1) {
    assert.equal(task.payload, 'é 🍛');
    return {outcome: 'retry', error: 'not yet'};
  }
  assert.ok(open.delete(task.id), `${task.id} came twice`);
  if (task.name === 'add') {
    assert.ok(task.payload[0] > (lastOfKey.get(task.key) ?? -1), `${task.id} came out of order`);
    lastOfKey.set(task.key, task.payload[0]);
    return {outcome: 'done', result: task.payload[0] + task.payload[1]};
  }
  return task.name === 'flaky' ? {outcome: 'done'} : {outcome: 'fail', error: 'no such sum 🧮'};
}

async function work(error, {body}) {
  unsettled += body.tasks.length;
  assert.ok(unsettled <= CREDITS, `${unsettled} tasks are unsettled`);
  await new Promise(resolve => setTimeout(resolve, 5));
  const results = body.tasks.map(task => ({delivery: task.delivery, ...answer(task)}));
  const last = open.size === 0;
  unsettled -= results.length;
  await call('tiffin.workers.settle', {address, results});
  if (last) {
    process.exit(0);
  }
}

bus.onerror = error => assert.fail(error.message);
bus.onclose = () => assert.fail('the node closed the socket');
bus.onopen = async () => {
  await assert.rejects(call('tiffin.tasks.submit', {queue: 'absent', tasks}), {failureCode: 404});
  await assert.rejects(call('tiffin.workers.attach', {queue: 'sums', address, credits: 1}), {message: /regist/});
  assert.deepEqual((await call('tiffin.tasks.submit', {queue: 'sums', tasks})).ids, [...open]);
  bus.registerHandler(address, work);
  await call('tiffin.workers.attach', {queue: 'sums', address, credits: CREDITS});
};
