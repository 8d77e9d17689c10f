import logging
import os
import shlex
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from time import monotonic

from .bridge import DEADLINE, Bridge
from .delivery import Delivery
from .endpoint import Endpoint
from .errors import Disconnected, TiffinError
from .inbox import Inbox
from .wire import Json

log = logging.getLogger(__name__)

Handlers = Mapping[str, Callable[[Delivery], object]]


class Client:
    """Submits and works tasks without Celery. Safe on any thread and across forks; it connects when it must."""

    def __init__(self, url: str | Endpoint, *, token: str | None = None, timeout: float = DEADLINE) -> None:
        self._endpoint = url if isinstance(url, Endpoint) else Endpoint.parse(url, token)
        self._timeout = timeout
        self._bridge: Bridge | None = None
        # By process, since a child may inherit a lock that is held.
        self._dialling: dict[int, threading.Lock] = {}

    def submit(self, queue: str, *tasks: Json, timeout: float | None = None) -> list[str]:
        """Returns the tasks' ids once Kafka has them all. A task has the fields that the HTTP API takes."""
        end = monotonic() + (timeout or self._timeout)
        with naming_the_cure(self._endpoint, queue):
            bridge = self._connected(end - monotonic())
            ids: list[str] = bridge.call("tiffin.tasks.submit", {"queue": queue, "tasks": tasks}, end - monotonic())[
                "ids"
            ]
            return ids

    def work(self, queue: str, handlers: Handlers, *, prefetch: int = 8, stop: threading.Event | None = None) -> None:
        """Runs tasks on this thread until ``stop`` is set, reconnecting as needed.

        A handler's return value is its task's result, and an exception is a retry.
        """
        stop, news = stop or threading.Event(), threading.Event()
        while not stop.is_set():
            try:
                with closing(Inbox(self._endpoint, self._timeout, news.set)) as inbox:
                    with naming_the_cure(self._endpoint, queue):
                        inbox.attach(queue, prefetch, handlers.keys())
                    while not stop.is_set():
                        news.clear()
                        if delivery := inbox.take():
                            _run(handlers, inbox, delivery)
                        else:
                            news.wait(1)
            except TiffinError as error:
                if error.status < 500 and not isinstance(error, Disconnected):
                    raise
                log.warning("%s; trying again", error)
                stop.wait(1)

    def close(self) -> None:
        if self._bridge:
            self._bridge.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _connected(self, timeout: float) -> Bridge:
        if (bridge := self._bridge) and bridge.is_open:
            return bridge
        end, lock = monotonic() + timeout, self._dialling.setdefault(os.getpid(), threading.Lock())
        if not lock.acquire(timeout=timeout):
            raise Disconnected(f"cannot connect to Tiffin at {self._endpoint}: timed out")
        try:
            if not (self._bridge and self._bridge.is_open):
                self._bridge = Bridge(self._endpoint, max(end - monotonic(), 0.01))
            return self._bridge
        finally:
            lock.release()


def _run(handlers: Handlers, inbox: Inbox, delivery: Delivery) -> None:
    try:
        result = handlers[delivery.name](delivery)
    except Exception as error:
        log.exception("%r failed", delivery)
        inbox.settle(delivery, "retry", repr(error))
        return
    try:
        inbox.settle(delivery, "done", result=result)
    except (TypeError, ValueError):
        log.exception("%r is done, but its result is not JSON", delivery)
        inbox.settle(delivery, "done")


@contextmanager
def naming_the_cure(endpoint: Endpoint, queue: str) -> Iterator[None]:
    try:
        yield
    except TiffinError as error:
        if error.status != 404 or "no queue" not in str(error):
            raise
        command = f"tiffin queue put {shlex.quote(queue)} --owner TEAM --url {endpoint}"
        raise TiffinError(f"Tiffin has no queue {queue!r}; create it with: {command}", 404) from None
