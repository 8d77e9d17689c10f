"""The two ways in which a call can wait. With these, each call is written once, as a coroutine, for both clients."""

import asyncio
import functools
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterator
from concurrent import futures
from contextlib import suppress
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, TypeVar

from .bridge import Reply
from .errors import TiffinError

P = ParamSpec("P")
T = TypeVar("T")
Calls = TypeVar("Calls")


class Waiter(Protocol):
    async def sleep(self, seconds: float) -> None: ...

    async def run_blocking(self, function: Callable[[], T], seconds: float) -> T | None:
        """Returns None if the function could not begin within so long. It then never runs."""

    async def until_done(self, reply: Reply, seconds: float) -> None: ...


class ThreadWaiter:
    """Blocks the caller's thread, so a coroutine that awaits only this never suspends."""

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def run_blocking(self, function: Callable[[], T], seconds: float) -> T | None:
        return function()

    async def until_done(self, reply: Reply, seconds: float) -> None:
        with suppress(futures.TimeoutError):
            reply.exception(seconds)


class LoopWaiter:
    """Never blocks the event loop. One thread connects and writes for all calls, and none waits for a reply."""

    def __init__(self) -> None:
        self._writer = futures.ThreadPoolExecutor(1, "tiffin-writer")

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def run_blocking(self, function: Callable[[], T], seconds: float) -> T | None:
        job = self._writer.submit(function)
        ended = asyncio.wrap_future(job)
        try:
            await asyncio.wait([ended], timeout=seconds)
            return None if job.cancel() else await ended
        finally:
            ended.cancel()

    async def until_done(self, reply: Reply, seconds: float) -> None:
        with suppress(asyncio.TimeoutError, TiffinError):
            await asyncio.wait_for(asyncio.wrap_future(reply), seconds)


class Blocking(Generic[Calls]):
    """Wraps calls that wait through a ``ThreadWaiter``."""

    def __init__(self, calls: Calls) -> None:
        self._calls = calls


def blocking(
    method: Callable[Concatenate[Calls, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[Blocking[Calls], P], T]:
    """The plain method, of a ``Blocking``, for one of its calls."""

    def run(self: Blocking[Calls], /, *arguments: P.args, **options: P.kwargs) -> T:
        return _finish(method(self._calls, *arguments, **options))

    return functools.update_wrapper(run, method)


def blocking_iterator(
    method: Callable[Concatenate[Calls, P], AsyncIterator[T]],
) -> Callable[Concatenate[Blocking[Calls], P], Iterator[T]]:
    """As ``blocking``, for a call that yields."""

    def run(self: Blocking[Calls], /, *arguments: P.args, **options: P.kwargs) -> Iterator[T]:
        items = method(self._calls, *arguments, **options)
        with suppress(StopAsyncIteration):
            while True:
                yield _finish(anext(items))

    return functools.update_wrapper(run, method)


def _finish(call: Awaitable[T]) -> T:
    try:
        call.__await__().send(None)
    except StopIteration as returned:
        value: T = returned.value
        return value
    raise AssertionError(f"{call} suspended")
