"""Runs this client for the shared scenarios. ClientDriver.java describes the commands."""

import json
import sys
import threading
from dataclasses import asdict
from datetime import datetime, timezone
from decimal import Decimal

from tiffin import Client, DoneParent, Fail, TaskFailed, TiffinError

printing = threading.Lock()
deliveries = {}


def say(**message):
    with printing:
        print(json.dumps(message), flush=True)


def to_numbers(texts):
    return {name: int(text) if text.lstrip("-").isdigit() else Decimal(text) for name, text in texts.items()}


def to_texts(numbers):
    return {name: str(number) for name, number in numbers.items()}


def to_status(status):
    following = {"then": status.then and status.then.id, "on_dead": status.on_dead and status.on_dead.id}
    return {"state": status.state, "attempts": status.attempts, "error": status.error, **following}


def to_batch(batch):
    return {"state": batch.state, "tasks": batch.tasks, "done": batch.done, "dead": batch.dead}


def to_fields(command):
    """Of a task or its debounce."""
    fields = {}
    for name, value in command.items():
        if name == "numbers":
            fields["payload"] = to_numbers(value)
        elif name.endswith("_ms"):
            fields[name.removesuffix("_ms")] = value / 1000
        else:
            fields[name] = to_fields(value) if isinstance(value, dict) else value
    return fields


def reported(handler):
    def run(task):
        deliveries[task.id] = task
        say(event="started", id=task.id)
        try:
            return handler(task)
        finally:
            say(event="returned", id=task.id)

    return run


def fail(task):
    raise Fail("it can never work")


class Commands:
    def __init__(self):
        self.client = None
        self._token = None
        self._stop = threading.Event()
        self._gates = {}
        self._found = {}

    def token(self, value):
        self._token = value

    def connect(self, url, deadline_ms):
        if self.client:
            self.client.close()
        self.client = Client(url, token=lambda: self._token, timeout=deadline_ms / 1000)

    def submit(self, queue, **task):
        return self.client.submit(queue, to_fields(task))[0]

    def wait(self, queue, id, timeout_ms):
        return to_status(self.client.wait(queue, id, timeout_ms / 1000))

    def result(self, queue, id, timeout_ms):
        return to_texts(self.client.result(queue, id, timeout_ms / 1000))

    def cancel(self, queue, id):
        return to_status(self.client.cancel(queue, self._found.get(id, id)))

    def run_now(self, queue, id):
        return to_status(self.client.run_now(queue, self._found.get(id, id)))

    def find(self, queue, group, due_before_ms):
        due_before = datetime.fromtimestamp(due_before_ms / 1000, timezone.utc)
        tasks = list(self.client.find(queue, "scheduled", group=group, due_before=due_before))
        self._found |= {task.id: task for task in tasks}
        return [
            {
                "id": task.id,
                "numbers": to_texts(task.payload),
                "priority": task.priority,
                "run_at_ms": task.run_at.timestamp() * 1000,
            }
            for task in tasks
        ]

    def delivery(self, id):
        task = deliveries[id]
        fields = {"priority": task.priority, "group": task.group, "max_attempts": task.max_attempts}
        if isinstance(task.parent, DoneParent):
            fields["parent"] = {"id": task.parent.id, "result": to_texts(task.parent.result)}
        elif task.parent:
            fields["parent"] = asdict(task.parent)
        return fields

    def open_batch(self, id, then, timeout_ms):
        return to_batch(self.client.open_batch(id, to_fields(then), abandon_after=timeout_ms / 1000))

    def close_batch(self, id, tasks):
        return to_batch(self.client.close_batch(id, tasks))

    def batch_status(self, id):
        return to_batch(self.client.batch_status(id))

    def abandon_batch(self, id):
        return to_batch(self.client.abandon_batch(id))

    def put(self, customer, namespace, numbers, **options):
        self.client.metadata.put(customer, namespace, to_numbers(numbers), **options)

    def increment(self, customer, namespace, numbers, **options):
        self.client.metadata.increment(customer, namespace, to_numbers(numbers), **options)

    def read(self, customer, namespace):
        return to_texts(self.client.metadata.read(customer, consistent=True).namespaces[namespace].data)

    def work(self, queue, concurrency, drain_ms, max_run_ms):
        self._stop = threading.Event()
        self.client.work(
            queue,
            {"echo": reported(lambda task: task.payload), "fail": reported(fail), "hold": reported(self._hold)},
            concurrency=concurrency,
            stop=self._stop,
            drain_timeout=drain_ms / 1000,
            max_runtime=max_run_ms / 1000,
        )

    def drain(self):
        self._stop.set()

    def extend(self, id):
        deliveries[id].extend()

    def finish(self, id):
        self._gate(id).set()

    def _gate(self, task_id):
        return self._gates.setdefault(task_id, threading.Event())

    def _hold(self, task):
        gate = self._gate(task.id)
        while not gate.is_set():
            if task.wait_for_stop(0.02):
                say(event="stopped", id=task.id)
                gate.wait()
        return task.payload


def obey(commands, call, op, **arguments):
    try:
        say(call=call, value=getattr(commands, op)(**arguments))
    except TiffinError as error:
        say(call=call, error={"status": error.status, "outcome": error.outcome, "message": str(error)})
    except TaskFailed as error:
        say(call=call, error={"status": 409, "message": str(error)})
    except TimeoutError as error:
        say(call=call, error={"status": 408, "message": str(error)})


if __name__ == "__main__":
    commands = Commands()
    for line in sys.stdin:
        threading.Thread(target=obey, args=[commands], kwargs=json.loads(line)).start()
    commands.drain()
    commands.client.close()
