import json
import os
import select
import socket
import ssl
import threading
from contextlib import suppress
from typing import Any
from weakref import WeakSet

from websocket import ABNF, WebSocket, WebSocketBadStatusException, WebSocketException

from .endpoint import Endpoint
from .errors import Disconnected

Json = dict[str, Any]

_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode
_open: "WeakSet[Wire]" = WeakSet()


class Wire:
    """JSON frames on one WebSocket. Any thread may send, and one reads. A failure raises ``OSError``."""

    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self.inherited = False
        # A TLS socket can't be read and written at once.
        self._turn = threading.Lock()
        self._frames = WebSocket(enable_multithread=False, skip_utf8_validation=True)
        try:
            self._socket = endpoint.dial(timeout)
            _open.add(self)
            self._frames.connect(  # type: ignore[no-untyped-call]
                f"ws://{endpoint.authority}/eventbus/websocket",
                socket=self._socket,
                header=endpoint.headers,
                suppress_origin=True,
                redirect_limit=0,
            )
        except WebSocketBadStatusException as error:
            raise endpoint.refusal(error.status_code, error.resp_body) from None
        except (OSError, WebSocketException) as error:
            raise Disconnected(f"cannot connect to Tiffin at {endpoint}: {error}") from error
        self._poll = select.poll()
        self._poll.register(self._socket, select.POLLIN)

    def send(self, frame: Json) -> None:
        self._write(_encode(frame), ABNF.OPCODE_TEXT)

    def ping(self) -> None:
        """The node listens for the first kind of ping, and answers the second."""
        self.send({"type": "ping"})
        self._write("", ABNF.OPCODE_PING)

    def _write(self, data: str, opcode: int) -> None:
        with self._turn:
            try:
                self._frames.send(data, opcode)
            except BaseException as error:
                # A signal's exception too, such as a soft time limit, may have left half a frame.
                self.cut()
                if isinstance(error, WebSocketException):
                    raise ConnectionError(str(error)) from error
                raise

    def receive(self, timeout: float) -> Json | None:
        """The next frame, which is empty if it only shows that the node lives, or None if none came."""
        decrypted = isinstance(self._socket, ssl.SSLSocket) and self._socket.pending()
        if not decrypted and not self._poll.poll(timeout * 1000):
            return None
        try:
            with self._turn:
                opcode, data = self._frames.recv_data(control_frame=True)
        except WebSocketException as error:
            raise ConnectionError(str(error)) from error
        if opcode == ABNF.OPCODE_CLOSE:
            raise ConnectionError("the node closed the connection")
        frame: Json = json.loads(data) if opcode in (ABNF.OPCODE_TEXT, ABNF.OPCODE_BINARY) else {}
        return frame

    def cut(self) -> None:
        """Ends the connection, which wakes the reader."""
        with suppress(OSError):
            socket.socket.shutdown(self._socket, socket.SHUT_RDWR)

    def close(self) -> None:
        with self._turn:
            self._socket.close()


def _disown() -> None:
    """A child's copy of a socket would keep it open after the parent's death. Closing the copy sends nothing."""
    for wire in _open:
        wire.inherited = True
        wire._socket.close()


os.register_at_fork(after_in_child=_disown)
