// A bridge worker of the fault run: `worker.js HISTORY QUEUE NAME URL...`. It does what each payload says, and notes
// what it sees.
const {randomUUID} = require('node:crypto');
const fs = require('node:fs');
const EventBus = require('@vertx/eventbus-bridge-client.js');

const [file, queue, name, ...urls] = process.argv.slice(2);
// How long past its deadline a task that hangs waits to be stopped.
const OVERDUE_MS = 6000;
const history = fs.openSync(file, 'a');
let leave = () => process.exit(0);

function note(event, fields) {
  fs.writeSync(history, `${JSON.stringify({[event]: {at: Date.now(), ...fields}})}\n`);
}

function outcomeOf({attempt, payload}) {
  if (attempt <= payload.retries) return 'retry';
  return payload.fails ? 'fail' : 'done';
}

// A next task's parent names the run that started it. The answer for a stopped task frees its slot under a cap.
function answerOf(outcome, run) {
  if (outcome === 'stopped') return {outcome: 'release'};
  return outcome === 'done' ? {outcome, result: run} : {outcome, error: run};
}

// Each connection is a session. The next one goes to the next node, and so does the next start of the process.
function connect(turn) {
  const bus = new EventBus(`${urls[turn % urls.length]}/eventbus`);
  const address = `tiffin.worker.${randomUUID()}`;
  const running = new Map();
  let detached = false;

  function end(delivery, outcome) {
    const job = running.get(delivery);
    if (!job) return;
    running.delete(delivery);
    clearTimeout(job.timer);
    const run = address + delivery;
    note('Ended', {id: job.id, run, outcome});
    if (outcome !== 'overdue' && bus.state === EventBus.OPEN) {
      bus.send('tiffin.workers.settle', {address, results: [{delivery, ...answerOf(outcome, run)}]});
    }
    closeIfDrained();
  }

  function closeIfDrained() {
    if (detached && running.size === 0) setTimeout(() => process.exit(0), 200);
  }

  function take(error, {body}) {
    for (const delivery of body.stop ?? []) end(delivery, 'stopped');
    for (const task of body.tasks) {
      const {id, delivery, attempt} = task;
      note('Started', {id, run: address + delivery, session: address, deadline: Date.parse(task.deadline), attempt});
      running.set(delivery, {id, timer: work(task)});
    }
  }

  function work(task) {
    const {delivery, attempt, deadline, payload} = task;
    if (payload.hangs && attempt === 1) {
      return setTimeout(() => end(delivery, 'overdue'), Date.parse(deadline) + OVERDUE_MS - Date.now());
    }
    if (payload.runs_while) {
      return setInterval(() => fs.existsSync(payload.runs_while) || end(delivery, 'done'), 100);
    }
    return setTimeout(() => end(delivery, outcomeOf(task)), payload.millis);
  }

  bus.onerror = error => console.error(new Date(), error.message ?? error);
  bus.onopen = () => {
    bus.registerHandler(address, take);
    bus.send('tiffin.workers.attach', {queue, names: [name], address, credits: 50}, error => {
      if (!error) return console.log(`attached to ${urls[turn % urls.length]}`);
      bus.onerror(error);
      if (bus.state === EventBus.OPEN) bus.close();
    });
    leave = () => {
      if (bus.state !== EventBus.OPEN) process.exit(0);
      bus.send('tiffin.workers.detach', {address}, () => {
        detached = true;
        closeIfDrained();
      });
      setTimeout(() => process.exit(0), 5000);
    };
  };
  // What was running is given up, so that a task counts as done only if its node could have heard of it.
  bus.onclose = () => {
    for (const delivery of [...running.keys()]) end(delivery, 'stopped');
    setTimeout(() => connect(turn + 1), 500);
  };
}

process.once('SIGTERM', () => leave());
connect(Number(process.env.EARLIER_STARTS));
