from dataclasses import dataclass
from datetime import datetime
from time import monotonic
from typing import Any, Literal, NamedTuple

from .batches import BatchCalls
from .errors import TiffinError, explain_missing_queue
from .exact_json import Json
from .finding import FindCalls, WaitingTask
from .task_fields import Priority, Task, is_repeatable, task_json
from .times import Duration, backoff, parse_instant, seconds

SUBMIT = "tiffin.tasks.submit"
_STATUS = "tiffin.tasks.status"
# The longest that a node holds one answer.
_MAX_WAIT = 60.0


class TaskAddress(NamedTuple):
    """Where a task that follows another is, or will be."""

    queue: str
    id: str


@dataclass(frozen=True)
class TaskStatus:
    id: str
    name: str
    state: Literal["queued", "scheduled", "running", "done", "dead", "cancelled", "expired"]
    attempts: int
    run_at: datetime | None = None
    result: Any = None
    error: str | None = None
    priority: Priority = "normal"
    group: str | None = None
    batch: str | None = None
    then: TaskAddress | None = None
    on_dead: TaskAddress | None = None

    @property
    def ended(self) -> bool:
        return self.state not in ("queued", "scheduled", "running")


class TaskFailed(Exception):
    """The task ended with no result: it is dead, cancelled or expired."""

    def __init__(self, status: TaskStatus) -> None:
        super().__init__(status)
        self.status = status

    def __str__(self) -> str:
        status = self.status
        return f"task {status.name}[{status.id}] is {status.state}" + (f": {status.error}" if status.error else "")


class TaskCalls(BatchCalls, FindCalls):
    async def submit(self, queue: str, *tasks: Task, timeout: Duration | None = None) -> list[str]:
        """Returns the tasks' ids once Kafka has them all. If one is invalid, none is stored."""
        body = {"queue": queue, "tasks": [task_json(task) for task in tasks]}
        repeatable = all(map(is_repeatable, tasks))
        try:
            reply = await self._caller.call(SUBMIT, body, repeatable=repeatable, timeout=timeout)
        except TiffinError as error:
            raise explain_missing_queue(error, self._caller.endpoint, queue) from None
        return list(reply["ids"])

    async def status(self, queue: str, task_id: str) -> TaskStatus:
        """The status of a task that is tracked, by its queue or by its own ``track``."""
        return _status(await self._caller.call(_STATUS, {"queue": queue, "id": task_id}, repeatable=True))

    async def cancel(self, queue: str, task_id: str | WaitingTask) -> TaskStatus:
        """The task won't start, and its handler is told to stop if it has. Fails with 409 if it has ended."""
        return await self._change("tiffin.tasks.cancel", queue, task_id)

    async def run_now(self, queue: str, task_id: str | WaitingTask) -> TaskStatus:
        """Makes a scheduled task due now. Fails with 404 if no such task waits."""
        return await self._change("tiffin.tasks.run", queue, task_id)

    async def wait(self, queue: str, task_id: str, timeout: Duration = 60) -> TaskStatus:
        """The task's status as soon as it has ended, or else at the time-out."""
        end, pauses, body = monotonic() + seconds(timeout), backoff(), {"queue": queue, "id": task_id}
        while True:
            wait = min(max(end - monotonic(), 0), _MAX_WAIT)
            try:
                status = _status(await self._caller.call(_STATUS, body, repeatable=True, wait=wait))
                if status.ended or monotonic() >= end:
                    return status
            except TiffinError as error:
                if (error.status < 500 and error.status != 429) or monotonic() >= end:
                    raise
            # A node that is stopping, or that has too many waiters, answers early.
            await self._caller.waiter.sleep(min(next(pauses), max(end - monotonic(), 0)))

    async def result(self, queue: str, task_id: str, timeout: Duration = 60) -> Any:
        """Waits for what the task's handler returned. Raises ``TaskFailed``, or ``TimeoutError`` if it hasn't ended."""
        status = await self.wait(queue, task_id, timeout)
        if not status.ended:
            raise TimeoutError(f"task {status.name}[{status.id}] is still {status.state} after {seconds(timeout):g} s")
        if status.state != "done":
            raise TaskFailed(status)
        return status.result

    async def _change(self, address: str, queue: str, task: str | WaitingTask) -> TaskStatus:
        choice = {"id": task.id, "ref": task.ref} if isinstance(task, WaitingTask) else {"id": task}
        return _status(await self._caller.call(address, {"queue": queue, **choice}, repeatable=True))


def _status(reply: Json) -> TaskStatus:
    run_at = parse_instant(reply["run_at"]) if reply.get("run_at") else None
    then, on_dead = (
        TaskAddress(named["queue"], named["id"]) if (named := reply.get(field)) else None
        for field in ("then", "on_dead")
    )
    return TaskStatus(
        reply["id"],
        reply["name"],
        reply["state"],
        reply["attempts"],
        run_at,
        reply.get("result"),
        reply.get("error"),
        reply.get("priority", "normal"),
        reply.get("group"),
        reply.get("batch"),
        then,
        on_dead,
    )
