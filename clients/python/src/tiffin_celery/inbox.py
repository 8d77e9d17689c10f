import threading
import uuid
from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic

from .bridge import Bridge
from .delivery import Delivery
from .endpoint import Endpoint
from .errors import Disconnected, TiffinError
from .wire import Json

# A task that has waited here so long is better off with another worker.
_GIVE_BACK_AFTER = 5.0
_MAX_ERROR = 4000


@dataclass
class _Seat:
    address: str
    credits: int
    names: Collection[str] | None
    attached: bool = True
    #: Whether it has asked for no more work than it is doing.
    narrowed: bool = False


class Inbox:
    """A worker's deliveries on one connection. Safe on any thread.

    Tasks wait here until the worker can start them, so those that it is too busy or too stuck to take can go back.
    ``on_news`` is called when tasks arrive, when the connection ends, and a few times a second.
    """

    def __init__(self, endpoint: Endpoint, timeout: float, on_news: Callable[[], None]) -> None:
        self._on_news = on_news
        self._lock = threading.RLock()
        self._seats: dict[str, _Seat] = {}
        self._unsettled: dict[str, Delivery] = {}
        self.waiting: deque[Delivery] = deque()
        self.bridge = Bridge(endpoint, timeout, self._receive, self._tend)

    def attach(self, queue: str, credits: int, names: Collection[str] | None) -> None:
        """Attaching again changes the offer."""
        with self._lock:
            known = self._seats.get(queue)
            address = known.address if known else f"tiffin.worker.{uuid.uuid4()}"
            self._seats[queue] = _Seat(address, credits, names)
            if not known:
                self.bridge.register(address)
        self.bridge.call("tiffin.workers.attach", self._offer(queue, credits))

    def detach(self, queue: str) -> None:
        with self._lock:
            self._seats[queue].attached = False
            self._tell("tiffin.workers.detach", {"address": self._seats[queue].address})
            self._give_back([each for each in self.waiting if each.queue == queue])

    def take(self) -> Delivery | None:
        self.bridge.check()
        with self._lock:
            if not self.waiting:
                return None
            delivery = self.waiting.popleft()
            for queue, seat in self._seats.items():
                if seat.narrowed and seat.attached:
                    seat.narrowed = False
                    self._tell("tiffin.workers.attach", self._offer(queue, seat.credits))
            return delivery

    def keep(self, delivery: Delivery, kept: bool = True) -> None:
        """A kept delivery is extended for as long as it is unsettled."""
        delivery._kept = kept

    def settle(self, delivery: Delivery, outcome: str, error: str | None = None, **more: object) -> None:
        """The first answer that ends a delivery stands. If the connection is gone, so is the delivery."""
        result = {"delivery": delivery._tag, "outcome": outcome, **more}
        if error is not None:
            result["error"] = error[:_MAX_ERROR].encode(errors="replace").decode()
        with self._lock:
            if delivery._tag in self._unsettled:
                address = self._seats[delivery.queue].address
                self._tell("tiffin.workers.settle", {"address": address, "results": [result]})
                delivery._renewed = monotonic()
                if outcome not in ("extend", "started"):
                    del self._unsettled[delivery._tag]

    def close(self) -> None:
        """The replies show that the node has read every answer, which a bare close could lose."""
        with suppress(TiffinError):
            for seat in self._seats.values():
                self.bridge.call("tiffin.workers.detach", {"address": seat.address})
        self.bridge.close()

    def _offer(self, queue: str, credits: int) -> Json:
        seat = self._seats[queue]
        names = None if seat.names is None else list(seat.names)
        return {"queue": queue, "address": seat.address, "credits": credits, "names": names}

    def _tell(self, address: str, body: Json) -> None:
        with suppress(Disconnected):
            self.bridge.tell(address, body)

    def _give_back(self, deliveries: list[Delivery]) -> None:
        for delivery in deliveries:
            self.waiting.remove(delivery)
            self.settle(delivery, "release")

    def _receive(self, message: Json) -> None:
        with self._lock:
            for tag in message.get("stop", ()):
                if stopped := self._unsettled.pop(tag, None):
                    stopped.stopped = True
                    with suppress(ValueError):
                        self.waiting.remove(stopped)
            for delivery in map(Delivery, message["tasks"]):
                self._unsettled[delivery._tag] = delivery
                if self._seats[delivery.queue].attached:
                    self.waiting.append(delivery)
                else:
                    self.settle(delivery, "release")
        self._on_news()

    def _tend(self) -> None:
        with self._lock:
            now = monotonic()
            for delivery in list(self._unsettled.values()):
                delivery.stopped = not self.bridge.is_open
                if delivery._kept and now - delivery._renewed > delivery._timeout / 3:
                    self.settle(delivery, "extend")
            stale = [each for each in self.waiting if now - each._renewed > min(_GIVE_BACK_AFTER, each._timeout / 3)]
            for queue in {each.queue for each in stale}:
                # With its credits intact, the worker would get the same tasks again.
                self._seats[queue].narrowed = True
                busy = sum(each.queue == queue for each in set(self._unsettled.values()).difference(self.waiting))
                self._tell("tiffin.workers.attach", self._offer(queue, max(1, busy)))
            self._give_back(stale)
        self._on_news()
