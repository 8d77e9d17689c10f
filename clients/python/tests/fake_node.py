"""A bridge that a test scripts, for the faults and orders of events that a real node does not show on demand."""

import base64
import hashlib
import json
import socket
import threading
from contextlib import suppress
from http.client import parse_headers

from websocket import ABNF, WebSocketException, frame_buffer

_HANDSHAKE_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"


class FakeNode:
    """``answer`` gets each call's socket and frame. Clearing ``awake`` stops new handshakes and all reading."""

    def __init__(self):
        self.sockets = []
        self.answer = FakeSocket.accept
        self.awake = threading.Event()
        self.awake.set()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                self.sockets.append(FakeSocket(self, self._listener.accept()[0]))

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        for each in self.sockets:
            each.cut()
        self.awake.set()


class FakeSocket:
    def __init__(self, node, connection):
        #: Each attach's credits, and 0 for each detach.
        self.credits = []
        #: The outcomes so far, as ``delivery:outcome``.
        self.outcomes = []
        self.authorization = self._address = None
        self.closed = False
        self._node, self._connection = node, connection
        threading.Thread(target=self._serve, daemon=True).start()

    def accept(self, call):
        self.reply(call, {"ids": ["7"]})

    def reply(self, call, body):
        self._send({"type": "rec", "address": call["replyAddress"], "body": body})

    def refuse(self, call, status):
        self._send({"type": "err", "address": call["replyAddress"], "failureCode": status, "message": f"a {status}"})

    def push(self, *ids, **fields):
        task = {"queue": "orders", "name": "run", "key": None, "attempt": 1, "headers": {}, "timeout": "1h"}
        tasks = [{**task, "id": each, "delivery": each, "payload": None} for each in ids]
        self._send({"type": "rec", "address": self._address, "body": {"tasks": tasks, **fields}})

    def cut(self):
        with suppress(OSError):
            self._connection.shutdown(socket.SHUT_RDWR)

    def _send(self, frame):
        self._write(ABNF.OPCODE_BINARY, json.dumps(frame).encode())

    def _write(self, opcode, data):
        self._connection.sendall(ABNF(fin=1, opcode=opcode, mask_value=0, data=data).format())

    def _serve(self):
        with suppress(OSError, WebSocketException), self._connection, self._connection.makefile("rb") as stream:
            self._node.awake.wait()
            stream.readline()
            headers = parse_headers(stream)
            self.authorization = headers["Authorization"]
            proof = base64.b64encode(hashlib.sha1(f"{headers['Sec-WebSocket-Key']}{_HANDSHAKE_GUID}".encode()).digest())
            self._connection.sendall(
                b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: %s\r\n\r\n"
                % proof
            )

            def read(size):
                self._node.awake.wait()
                if not (data := stream.read1(size)):
                    raise ConnectionError
                return data

            frames = frame_buffer(read, skip_utf8_validation=True)
            while True:
                if (frame := frames.recv_frame()).opcode == ABNF.OPCODE_PING:
                    self._write(ABNF.OPCODE_PONG, b"")
                else:
                    self._take(json.loads(frame.data))
        self.closed = True

    def _take(self, frame):
        if frame.get("address") == "tiffin.workers.settle":
            self.outcomes += [f"{each['delivery']}:{each['outcome']}" for each in frame["body"]["results"]]
        if frame["type"] == "register":
            self._address = frame["address"]
        elif "replyAddress" in frame:
            self._node.answer(self, frame)
            if frame["address"] in ("tiffin.workers.attach", "tiffin.workers.detach"):
                self.credits.append(frame["body"].get("credits", 0))
