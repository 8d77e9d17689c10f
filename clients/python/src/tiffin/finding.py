from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from .caller import Caller
from .exact_json import Json
from .task_fields import Priority, read_payload
from .times import format_instant, parse_instant


@dataclass(frozen=True)
class WaitingTask:
    """A task that ``find`` has found. ``attempts`` counts its failures, and ``ref`` tells it from others of its id."""

    id: str
    queue: str
    name: str
    payload: Any
    key: str | None
    headers: dict[str, str]
    ref: str
    state: Literal["queued", "scheduled"]
    priority: Priority
    group: str | None
    batch: str | None
    attempts: int
    error: str | None
    run_at: datetime
    submitted_at: datetime
    expires_at: datetime | None


class FindCalls:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    async def find(
        self,
        queue: str,
        state: Literal["queued", "scheduled"],
        *,
        id: str | None = None,
        name: str | None = None,
        key: str | None = None,
        group: str | None = None,
        due_before: datetime | str | None = None,
        due_after: datetime | str | None = None,
    ) -> AsyncIterator[WaitingTask]:
        """The waiting tasks that match, in no set order, tracked or not. It asks for each page as it is needed."""
        filters = {"id": id, "name": name, "key": key, "group": group}
        times = {"due_before": due_before, "due_after": due_after}
        body = {"queue": queue, "state": state}
        body |= {field: text for field, text in filters.items() if text is not None}
        body |= {field: format_instant(time) for field, time in times.items() if time is not None}
        while True:
            page = await self._caller.call("tiffin.tasks.list", body, repeatable=True)
            for item in page["items"]:
                yield _waiting_task(item)
            if not page.get("next"):
                return
            body["cursor"] = page["next"]


def _waiting_task(item: Json) -> WaitingTask:
    plain = ("id", "queue", "name", "key", "headers", "ref", "state", "priority", "group", "batch", "attempts", "error")
    return WaitingTask(
        **{field: item[field] for field in plain},
        payload=read_payload(item),
        run_at=parse_instant(item["run_at"]),
        submitted_at=parse_instant(item["submitted_at"]),
        expires_at=parse_instant(item["expires_at"]) if item["expires_at"] else None,
    )
