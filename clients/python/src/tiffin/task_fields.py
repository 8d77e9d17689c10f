"""A task as its submitter writes it, and as it travels."""

import base64
import uuid
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, Literal, TypedDict

from . import tracing
from .exact_json import Json
from .times import Duration, format_duration, format_instant

Priority = Literal["high", "normal", "low"]


class _DebounceKey(TypedDict):
    key: str
    wait: Duration


class Debounce(_DebounceKey, total=False):
    """Of a burst with one ``key`` the last task runs: ``wait`` after it came, or ``max_wait`` after the first."""

    max_wait: Duration


class _NamedTask(TypedDict):
    name: str


class Task(_NamedTask, total=False):
    """A task to submit, with the fields of the HTTP API. A ``payload`` is a JSON value or ``bytes``."""

    payload: Any
    payload_base64: str
    id: str
    key: str
    dedupe_key: str
    dedupe_until: Literal["started", "ended"] | Duration
    debounce: Debounce
    priority: Priority
    group: str
    batch: str
    track: bool
    delay: Duration
    run_at: datetime | str
    expires_at: datetime | str
    timeout: Duration
    max_attempts: int
    headers: Mapping[str, str]
    then: "NextTask"
    on_dead: "NextTask"


class NextTask(Task, total=False):
    """A task that follows another. Without ``queue`` it joins that one's."""

    queue: str


class Callback(Task):
    """The task that follows a batch."""

    queue: str


def is_repeatable(task: Task) -> bool:
    """With ``dedupe_until``, the key may have lapsed by the time that a second copy would start."""
    return bool(task.get("dedupe_key")) and task.get("dedupe_until") is None


def task_json(task: Task) -> Json:
    if not isinstance(task, Mapping):
        raise TypeError(f"a task is a dict, not a {type(task).__name__}; to submit a list, write submit(queue, *tasks)")
    fields = fields_json(task)
    if is_repeatable(task) and fields.get("id") is None:
        # If the submit is repeated, the id that the caller gets must be that of the one that runs.
        fields["id"] = str(uuid.uuid4())
    if headers := tracing.inherit(fields.get("headers") or {}):
        fields["headers"] = dict(headers)
    return fields


def fields_json(task: Task) -> Json:
    """It adds no id and no trace. For a task that follows another, the node derives both."""
    fields: Json = dict(task)
    if isinstance(fields.get("payload"), bytes | bytearray) and "payload_base64" not in fields:
        fields["payload_base64"] = base64.b64encode(fields.pop("payload")).decode()
    _format_durations(fields, "delay", "timeout")
    if fields.get("dedupe_until") not in ("started", "ended"):
        _format_durations(fields, "dedupe_until")
    for name in ("run_at", "expires_at"):
        if fields.get(name) is not None:
            fields[name] = format_instant(fields[name])
    # The node names the field if one of these is no dict.
    for name, to_json in _NESTED.items():
        if name in fields and isinstance(fields[name], Mapping):
            fields[name] = to_json(fields[name])
    return fields


def read_payload(fields: Json) -> Any:
    binary = fields.get("payload_base64")
    return fields.get("payload") if binary is None else base64.b64decode(binary)


def _format_durations(fields: Json, *names: str) -> None:
    for name in names:
        if fields.get(name) is not None:
            fields[name] = format_duration(fields[name])


def _debounce_json(debounce: Debounce) -> Json:
    fields: Json = dict(debounce)
    _format_durations(fields, "wait", "max_wait")
    return fields


_NESTED: dict[str, Callable[[Any], Json]] = {
    "headers": dict,
    "debounce": _debounce_json,
    "then": fields_json,
    "on_dead": fields_json,
}
