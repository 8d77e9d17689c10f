import threading
from collections import deque
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from time import monotonic

from .delivery import Delivery
from .endpoint import Endpoint
from .errors import TiffinError
from .exact_json import Json
from .worker_socket import WorkerSocket

# A task that has waited here so long is better off with another worker.
_GIVE_BACK_AFTER = 5.0
_MAX_ERROR = 4000


@dataclass
class _Offer:
    credits: int
    names: Collection[str] | None
    #: Set once tasks were given back, until the worker takes one. With more credits it would get the same ones again.
    cap: int | None = None


class Inbox:
    """A worker's deliveries, on all of its connections. Safe on any thread, but only one calls ``connect``.

    Tasks wait here until the worker can start them, so those that it is too busy or too stuck to take can go back.
    Each is extended until it is settled. Only the newest connection offers credits. An older one, to a node that is
    leaving, stays until its tasks are settled.

    ``on_news`` is called, with no lock held, when tasks arrive, when a connection ends, and a few times a second.
    """

    def __init__(self, endpoint: Endpoint, timeout: float, on_news: Callable[[], None]) -> None:
        self._endpoint = endpoint
        self._timeout = timeout
        self._on_news = on_news
        self._lock = threading.RLock()
        self._offers: dict[str, _Offer] = {}
        #: Oldest first. It is replaced and never changed, so it can be read without the lock.
        self._sockets: list[WorkerSocket] = []
        self._closed = False
        self.waiting: deque[Delivery] = deque()
        #: Whether a node has ever taken an offer on a connection before the newest.
        self.has_attached = False

    @property
    def needs_connection(self) -> bool:
        return all(newest.leaving or not newest.bridge.is_open for newest in self._sockets[-1:])

    @property
    def is_open(self) -> bool:
        return any(socket.bridge.is_open for socket in self._sockets)

    def check(self) -> None:
        """Raises ``Disconnected`` if no connection is left."""
        if not self.is_open:
            self._sockets[-1].bridge.check()

    def connect(self, dial_timeout: float | None = None) -> None:
        """Opens a new connection, and makes the offers there."""
        self.has_attached |= any(each.has_attached for each in self._sockets)
        socket = WorkerSocket(self._endpoint, dial_timeout or self._timeout, self._receive, self._tend)
        with self._lock:
            if self._closed:
                socket.bridge.close()
            self._sockets = [*self._sockets, socket]
            self._tend_sockets()
        try:
            self.confirm()
        except BaseException:
            socket.bridge.close()
            raise

    def offer(self, queue: str, credits: int, names: Collection[str] | None) -> None:
        """Asks for up to so many of the queue's tasks at once. A queue's names stay as they first were."""
        with self._lock:
            self._offers.setdefault(queue, _Offer(credits, names)).credits = credits
            self._send_offers()

    def confirm(self) -> None:
        """Waits until the node has taken the offers, and raises if it has not."""
        self._sockets[-1].confirm(monotonic() + self._timeout)

    def withdraw(self, queue: str) -> None:
        """Asks for no more of the queue's tasks, and gives back those that have not started."""
        with self._lock:
            self._offers.pop(queue, None)
            for socket in self._sockets:
                socket.offer(queue, 0, None)
            self._give_back(each for each in self.waiting if each.queue == queue)

    def take(self) -> Delivery | None:
        with self._lock:
            while self.waiting:
                delivery = self.waiting.popleft()
                if (socket := self._socket_of(delivery)) and socket.bridge.is_open:
                    for offer in self._offers.values():
                        offer.cap = None
                    self._send_offers()
                    return delivery
            return None

    def keep(self, delivery: Delivery, kept: bool = True) -> None:
        """A delivery that is not kept is not extended, and so times out."""
        delivery._extended = kept

    def settle(self, delivery: Delivery, outcome: str, error: str | None = None, **more: object) -> None:
        """The first answer that ends a delivery stands. If its connection is gone, so is the delivery."""
        result = {"delivery": delivery._tag, "outcome": outcome, **more}
        if error is not None:
            result["error"] = error[:_MAX_ERROR].encode(errors="replace").decode()
        with self._lock:
            if socket := self._socket_of(delivery):
                socket.settle(delivery.queue, [result])
                delivery._renewed = monotonic()
                if outcome not in ("extend", "started"):
                    del socket.unsettled[delivery._tag]
                    self._send_offers()
            elif delivery._release and outcome not in ("extend", "started"):
                release, delivery._release = delivery._release, None
                release()

    def close(self) -> None:
        """Detaches, and waits until the nodes have read every answer. Tasks that still run are stopped."""
        with self._lock:
            self._closed = True
            for queue in list(self._offers):
                self.withdraw(queue)
        end = monotonic() + self._timeout
        try:
            for socket in self._sockets:
                with suppress(TiffinError):
                    socket.confirm(end)
        finally:
            self.abandon("it was closed")

    def cut(self, reason: str = "it was closed") -> None:
        """Ends the connections, and with them every wait for a node. It takes no lock, which a write may be holding."""
        for socket in self._sockets:
            socket.bridge.close(reason)

    def abandon(self, reason: str) -> None:
        with self._lock:
            self.cut(reason)
            self._tend_sockets()

    def _socket_of(self, delivery: Delivery) -> WorkerSocket | None:
        return next((each for each in self._sockets if each.unsettled.get(delivery._tag) is delivery), None)

    def _unsettled_count(self, queue: str, sockets: Iterable[WorkerSocket]) -> int:
        return sum(each.queue == queue for socket in sockets for each in socket.unsettled.values())

    def _send_offers(self) -> None:
        older = self._sockets[:-1]
        for queue, offer in self._offers.items():
            free = min(offer.credits, offer.cap or offer.credits) - self._unsettled_count(queue, older)
            for socket in self._sockets:
                socket.offer(queue, 0 if socket.leaving or socket in older else max(free, 0), offer.names)

    def _give_back(self, deliveries: Iterable[Delivery]) -> None:
        for delivery in list(deliveries):
            self.waiting.remove(delivery)
            self.settle(delivery, "release")

    def _stop(self, socket: WorkerSocket, tags: Iterable[str]) -> None:
        for tag in tags:
            if stopped := socket.unsettled.pop(tag, None):
                # A release frees its place under a cap, so it waits until nothing runs the task.
                stopped._release = partial(socket.settle, stopped.queue, [{"delivery": tag, "outcome": "release"}])
                stopped._stop()
                if stopped in self.waiting:
                    self.waiting.remove(stopped)
                    self.settle(stopped, "release")

    def _receive(self, socket: WorkerSocket, message: Json) -> None:
        with self._lock:
            self._stop(socket, message.get("stop", ()))
            deliveries = [Delivery(fields) for fields in message["tasks"]]
            socket.unsettled.update((each._tag, each) for each in deliveries)
            self.waiting.extend(deliveries)
            if deliveries and not socket.wants(queue := deliveries[0].queue):
                # The node may have taken the detach before an attach that was sent first.
                socket.detach(queue)
                if queue not in self._offers:
                    self._give_back(deliveries)
            if message.get("leaving"):
                socket.leaving = True
                self._send_offers()
                self._give_back(each for each in self.waiting if self._socket_of(each) is socket)
        self._on_news()

    def _tend(self) -> None:
        with self._lock:
            self._tend_sockets()
            self._give_back_stale()
            self._extend()
        self._on_news()

    def _tend_sockets(self) -> None:
        for socket in self._sockets:
            is_older = socket is not self._sockets[-1]
            if is_older and socket.is_idle:
                socket.bridge.close()
            if not socket.bridge.is_open:
                self._stop(socket, list(socket.unsettled))
                if is_older:
                    self._sockets = [each for each in self._sockets if each is not socket]
        self._send_offers()

    def _give_back_stale(self) -> None:
        stale = [each for each in self.waiting if monotonic() - each._arrived > _GIVE_BACK_AFTER]
        for queue in {each.queue for each in stale}:
            running = self._unsettled_count(queue, self._sockets) - sum(each.queue == queue for each in self.waiting)
            self._offers[queue].cap = max(running, 1)
        self._send_offers()
        self._give_back(stale)

    def _extend(self) -> None:
        now = monotonic()
        for socket in self._sockets:
            due: dict[str, list[Json]] = {}
            for delivery in socket.unsettled.values():
                if delivery._extended and now - delivery._renewed > delivery._timeout / 3:
                    delivery._renewed = now
                    due.setdefault(delivery.queue, []).append({"delivery": delivery._tag, "outcome": "extend"})
            for queue, results in due.items():
                socket.settle(queue, results)
