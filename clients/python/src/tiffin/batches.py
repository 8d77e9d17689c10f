from dataclasses import dataclass, fields
from typing import Literal

from .caller import Caller
from .exact_json import Json
from .task_fields import Callback, fields_json
from .times import Duration, format_duration


@dataclass(frozen=True)
class BatchStatus:
    """``tasks`` is the number of members, once it is closed. ``reason`` says why it was abandoned."""

    id: str
    state: Literal["open", "closed", "done", "abandoned"]
    tasks: int | None
    done: int
    dead: int
    cancelled: int
    expired: int
    reason: str | None


class BatchCalls:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    async def open_batch(self, batch_id: str, then: Callback, *, abandon_after: Duration | None = None) -> BatchStatus:
        """Creates a batch, which tasks can then join. Fails with 409 if it exists with another callback."""
        timeout = {} if abandon_after is None else {"timeout": format_duration(abandon_after)}
        return await self._call_batch("open", {"id": batch_id, "then": fields_json(then), **timeout})

    async def close_batch(self, batch_id: str, tasks: int) -> BatchStatus:
        """Says how many different members it has. The callback is submitted once that many have ended."""
        return await self._call_batch("close", {"id": batch_id, "tasks": tasks})

    async def batch_status(self, batch_id: str) -> BatchStatus:
        return await self._call_batch("status", {"id": batch_id})

    async def abandon_batch(self, batch_id: str) -> BatchStatus:
        """There will be no callback. The members still run. Fails with 409 if the batch is done."""
        return await self._call_batch("abandon", {"id": batch_id})

    async def _call_batch(self, verb: str, body: Json) -> BatchStatus:
        reply = await self._caller.call(f"tiffin.batches.{verb}", body, repeatable=True)
        return BatchStatus(**{field.name: reply[field.name] for field in fields(BatchStatus)})
