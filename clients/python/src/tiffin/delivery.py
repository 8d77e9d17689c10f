import sys
import threading
from collections.abc import Callable
from time import monotonic
from typing import Any

from .exact_json import Json
from .parents import Parent, read_parent
from .task_fields import Priority, read_payload
from .times import Duration, seconds


class Delivery:
    """One attempt at a task. ``payload`` is its JSON value, or ``bytes`` if it was submitted as bytes."""

    def __init__(self, fields: Json) -> None:
        self.id: str = fields["id"]
        self.queue: str = fields["queue"]
        self.name: str = fields["name"]
        self.key: str | None = fields.get("key")
        self.attempt: int = fields["attempt"]
        self.headers: dict[str, str] = fields["headers"]
        self.payload: Any = read_payload(fields)
        # A node of the first release sends none of these.
        self.max_attempts: int = fields.get("max_attempts", sys.maxsize)
        self.priority: Priority = fields.get("priority", "normal")
        self.group: str | None = fields.get("group")
        self.parent: Parent | None = read_parent(fields["parent"]) if fields.get("parent") else None

        self._tag: str = fields["delivery"]
        self._timeout = seconds(fields["timeout"])
        self._stopped = threading.Event()
        #: When its handler began, or last called ``extend``.
        self._progressed = monotonic()
        self._on_stop: Callable[[], object] = lambda: None
        # The inbox's lock guards these.
        self._arrived = self._renewed = monotonic()
        self._extended = True
        #: Set from the node's stop until the node hears that nothing runs the task.
        self._release: Callable[[], None] | None = None

    @property
    def stopped(self) -> bool:
        """True once it was cancelled, timed out or lost its connection. Its answer would be ignored."""
        return self._stopped.is_set()

    def wait_for_stop(self, timeout: Duration) -> bool:
        """Blocks for so long, or until the task is stopped, and returns ``stopped``."""
        return self._stopped.wait(min(seconds(timeout), threading.TIMEOUT_MAX))

    def extend(self) -> None:
        """Shows that the handler is making progress, so that the worker's ``max_runtime`` starts afresh."""
        self._progressed = monotonic()

    def _stop(self) -> None:
        if not self.stopped:
            self._stopped.set()
            self._on_stop()

    def __repr__(self) -> str:
        return f"<Delivery {self.name}[{self.id}] attempt {self.attempt}>"
