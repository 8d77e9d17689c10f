import select
import socket
import threading
from contextlib import suppress


class Relay:
    """A TCP relay to a node. ``state`` is "up", "down" (it drops every connection) or "frozen" (it passes nothing)."""

    def __init__(self, node):
        self.state = "up"
        self.connections = 0
        self._target = ("127.0.0.1", node.port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.broker = self.url.replace("http", "tiffin")
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                self.connections += 1
                threading.Thread(target=self._pass, args=(client,), daemon=True).start()

    def _pass(self, client):
        with suppress(OSError), client, socket.create_connection(self._target) as server:
            while self.state != "down":
                for source in select.select([client, server] if self.state == "up" else [], [], [], 0.02)[0]:
                    if self.state == "up":
                        if not (data := source.recv(65536)):
                            return
                        (server if source is client else client).sendall(data)

    def close(self):
        self.state = "down"
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
