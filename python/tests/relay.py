"""A relay between a client and a test's own server, which counts the answers' bytes and can be made to misbehave."""

import contextlib
import os
import socket
import threading
from urllib.parse import urlsplit


class Relay:
    """``on_request`` and ``on_answer`` see each piece, and return False to cut the connection before it."""

    def __init__(self):
        self.bytes = 0
        self.on_request = lambda piece: None
        self.on_answer = lambda piece: True
        self._lock = threading.Lock()
        self._port = urlsplit(os.environ["AWS_ENDPOINT_URL"]).port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                server = socket.create_connection(("127.0.0.1", self._port))
                threading.Thread(target=_copy, args=(client, server, self._request), daemon=True).start()
                threading.Thread(target=_copy, args=(server, client, self._answer), daemon=True).start()

    def _request(self, piece):
        return self.on_request(piece) is not False

    def _answer(self, piece):
        with self._lock:
            self.bytes += len(piece)
            return self.on_answer(piece)


def _copy(source, target, passes):
    with contextlib.suppress(OSError):
        while (piece := source.recv(1 << 16)) and passes(piece):
            target.sendall(piece)
    for end in (source, target):
        with contextlib.suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
    source.close()
