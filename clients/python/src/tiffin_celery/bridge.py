import itertools
import logging
import threading
from collections.abc import Callable
from concurrent import futures
from time import monotonic

from .endpoint import Endpoint
from .errors import Disconnected, TiffinError
from .wire import Json, Wire

log = logging.getLogger(__name__)

DEADLINE = 10.0
_TICK = 0.25
_PING_EVERY = 2.0
# The node closes a socket that is silent for so long, and its tasks go to other workers.
_NODE_PATIENCE = 10.0
_OWN_PATIENCE = 20.0


class Bridge:
    """One connection to a node's event bus bridge. Safe on any thread; it never reconnects.

    A thread of its own reads and pings, so a long task doesn't cost the connection. The callbacks run on that thread.
    """

    def __init__(
        self,
        endpoint: Endpoint,
        timeout: float = DEADLINE,
        on_message: Callable[[Json], None] = lambda message: None,
        on_tick: Callable[[], None] = lambda: None,
    ) -> None:
        self.endpoint = endpoint
        self._on_message = on_message
        self._on_tick = on_tick
        self._wire = Wire(endpoint, timeout)
        self._calls: dict[str, futures.Future[Json]] = {}
        self._numbers = itertools.count()
        self._ending: str | None = None
        self._unanswered = "unknown"
        self._pinged = self._heard = monotonic()
        threading.Thread(target=self._run, name="tiffin-bridge", daemon=True).start()

    @property
    def is_open(self) -> bool:
        if self._wire.inherited:
            return False
        if monotonic() - self._pinged > _NODE_PATIENCE:
            self.close("this process was paused for too long")
        return self._ending is None

    def check(self) -> None:
        if not self.is_open:
            raise self._lost("not_stored")

    def close(self, reason: str = "it was closed") -> None:
        self._ending = self._ending or reason
        self._wire.cut()

    def register(self, address: str) -> None:
        self._send({"type": "register", "address": address})

    def tell(self, address: str, body: Json) -> None:
        self._send({"type": "send", "address": address, "body": body})

    def call(self, address: str, body: Json, timeout: float = DEADLINE) -> Json:
        number, began = str(next(self._numbers)), monotonic()
        reply = self._calls[number] = futures.Future()
        try:
            self._send({"type": "send", "address": address, "replyAddress": number, "body": body})
            return reply.result(began + timeout - monotonic())
        except futures.TimeoutError:
            if self._heard < began:
                self.close("the node stopped answering")
            message = f"Tiffin at {self.endpoint} did not answer within {timeout:.3g} s; the outcome is unknown"
            raise TiffinError(message, outcome="unknown") from None
        finally:
            del self._calls[number]

    def _send(self, frame: Json) -> None:
        self.check()
        try:
            self._wire.send(frame)
        except OSError as error:
            self.close(str(error))
            raise self._lost("not_stored") from error

    def _lost(self, outcome: str) -> Disconnected:
        reason = self._ending or "it belongs to the parent process"
        return Disconnected(f"lost the connection to Tiffin at {self.endpoint}: {reason}", outcome=outcome)

    def _run(self) -> None:
        try:
            self._serve()
        except (OSError, Disconnected) as error:
            self.close(str(error))
        finally:
            self.close("its reader failed")
            for reply in list(self._calls.values()):
                if not reply.done():
                    reply.set_exception(self._lost(self._unanswered))
            self._wire.close()
            self._on_tick()

    def _serve(self) -> None:
        ticked = 0.0
        while self.is_open:
            frame = self._wire.receive(_TICK)
            now = monotonic()
            if frame is not None:
                self._heard = now
                self._take(frame)
            elif now - self._heard > _OWN_PATIENCE:
                self.close("the node stopped answering")
            if now - ticked >= _TICK and self.is_open:
                ticked = now
                if now - self._pinged >= _PING_EVERY:
                    self._wire.ping()
                    self._pinged = now
                self._on_tick()

    def _take(self, frame: Json) -> None:
        reply = self._calls.get(frame.get("address", ""))
        if frame.get("type") == "rec":
            if reply:
                reply.set_result(frame["body"])
            elif "tasks" in frame["body"]:
                self._on_message(frame["body"])
        elif reply:
            status, outcome = frame["failureCode"], frame.get("problem", {}).get("outcome", "not_stored")
            kind = Disconnected if (status, outcome) == (503, "not_stored") else TiffinError
            reply.set_exception(kind(f"Tiffin at {self.endpoint} refused: {frame['message']}", status, outcome))
        elif frame.get("body") == "closing":
            # A node that stops has first answered every call that it took.
            self._unanswered = "not_stored" if frame["failureCode"] == 503 else "unknown"
            self.close(frame["message"])
        elif frame.get("type") == "err":
            log.error("Tiffin refused a message: %s", frame.get("message"))
