"""What started a task, as its handler sees it."""

from dataclasses import dataclass
from typing import Any

from .exact_json import Json


@dataclass(frozen=True)
class DoneParent:
    """The task whose ``then`` this is. ``error`` says why its result could not be kept, if so."""

    id: str
    result: Any
    error: str | None = None


@dataclass(frozen=True)
class DeadParent:
    """The task whose ``on_dead`` this is."""

    id: str
    error: str


@dataclass(frozen=True)
class BatchParent:
    """The batch whose callback this is, and how its members ended."""

    batch: str
    tasks: int
    done: int
    dead: int
    cancelled: int
    expired: int


Parent = DoneParent | DeadParent | BatchParent


def read_parent(fields: Json) -> Parent:
    if "batch" in fields:
        return BatchParent(*(fields[name] for name in ("batch", "tasks", "done", "dead", "cancelled", "expired")))
    if "result" in fields:
        return DoneParent(fields["id"], fields["result"], fields.get("error"))
    return DeadParent(fields["id"], fields["error"])
