"""A bare HTTP/1.1 caller, the counterpart of `flood.py`. Each open call needs a connection."""

import asyncio
import re
import select
import socket
import time
from urllib.parse import urlsplit

# Four times the calls that a server takes at once.
MAX_CONNECTIONS = 8192

_LENGTH = re.compile(rb"content-length: (\d+).*?\r\n\r\n", re.DOTALL)


class HttpFlood:
    """A pool that opens a connection whenever none is idle. `on_end` is as for `Flood`."""

    def __init__(self, url, path, key, kind):
        url = urlsplit(url)
        self._address = url.hostname, url.port
        self._head = (
            f"POST {path} HTTP/1.1\r\nHost: {url.netloc}\r\nAuthorization: Bearer {key}\r\n"
            f"Content-Type: application/{kind}\r\nContent-Length: %d\r\n\r\n%b"
        ).encode()
        self._sockets, self._idle, self._unread, self.open = {}, {}, {}, {}
        self.on_end = None
        # One wake-up of the event loop serves every socket that is ready.
        self._poll = select.epoll()
        asyncio.get_running_loop().add_reader(self._poll.fileno(), self._read)

    def send(self, calls):
        """Takes (note, message) pairs while it can have a connection, and returns how many."""
        sent = 0
        for note, message in calls:
            if not (self._idle or self._connect()):
                break
            number, _ = self._idle.popitem()
            started = time.perf_counter()
            try:
                self._sockets[number].sendall(self._head % (len(message), message))
            except OSError:  # The server has closed it, or its backlog is full.
                self._drop(number)
                break
            self.open[number] = note, started
            sent += 1
        return sent

    def close(self):
        asyncio.get_running_loop().remove_reader(self._poll.fileno())
        for each in (*self._sockets.values(), self._poll):
            each.close()

    def _connect(self):
        if len(self._sockets) >= MAX_CONNECTIONS:
            return False
        connection = socket.socket(type=socket.SOCK_STREAM | socket.SOCK_NONBLOCK)
        connection.connect_ex(self._address)
        self._sockets[connection.fileno()] = connection
        self._idle[connection.fileno()] = None
        self._poll.register(connection, select.EPOLLIN)
        return True

    def _drop(self, number):
        self._idle.pop(number, None)
        self._unread.pop(number, None)
        self._sockets.pop(number).close()

    def _read(self):
        for number, _ in self._poll.poll(0):
            try:
                data = self._sockets[number].recv(65536)
            except ConnectionError:
                data = b""
            if not data:
                self._drop(number)
                self._end(number, b"")
                continue
            data = self._unread.pop(number, b"") + data
            head = _LENGTH.search(data)
            if not head or len(data) < head.end() + int(head[1]):
                self._unread[number] = data
                continue
            self._idle[number] = None
            assert data[9:12] in (b"200", b"503"), data
            self._end(number, data[head.end() :] if data[9:12] == b"200" else b"")

    def _end(self, number, answer):
        if number in self.open:
            note, sent = self.open.pop(number)
            self.on_end(note, time.perf_counter() - sent, answer)
