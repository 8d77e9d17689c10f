import base64
import re
from time import monotonic
from typing import Any

from .wire import Json

_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}


class Delivery:
    """One attempt at a task. ``payload`` is its JSON value, or ``bytes`` if it was submitted as base64."""

    def __init__(self, fields: Json) -> None:
        self.id: str = fields["id"]
        self.queue: str = fields["queue"]
        self.name: str = fields["name"]
        self.key: str | None = fields.get("key")
        self.attempt: int = fields["attempt"]
        self.headers: dict[str, str] = fields["headers"]
        binary = fields.get("payload_base64")
        self.payload: Any = fields.get("payload") if binary is None else base64.b64decode(binary)
        #: True once it was cancelled, timed out or lost its connection. Its answer would be ignored.
        self.stopped = False

        self._tag: str = fields["delivery"]
        self._timeout: float = sum(int(n) * _SECONDS[u] for n, u in re.findall(r"(\d+)(ms|[smhd])", fields["timeout"]))
        self._renewed = monotonic()
        self._kept = False

    def __repr__(self) -> str:
        return f"<Delivery {self.name}[{self.id}] attempt {self.attempt}>"
