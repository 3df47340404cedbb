"""The network between one browser and a server, which a test can cut or stall."""

import select
import socket
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Thread


class Link(ThreadingTCPServer):
    """A TCP relay on loopback. Visit it in place of the server."""

    daemon_threads = True

    def __init__(self, server):
        super().__init__(("127.0.0.1", 0), _Relay)
        host, _, port = server.http_address.rpartition(":")
        self.target = host, int(port)
        self.http_address = f"127.0.0.1:{self.server_address[1]}"
        self.state = "up"
        self.connections = set()
        self.stalled = set()

    def cut(self):
        """Close every connection, and each new one."""
        self.state = "cut"
        for connection in self.connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def stall(self):
        """Lose every byte, and close nothing. A connection that was stalled stays so."""
        self.state = "stalled"
        self.stalled |= self.connections

    def restore(self):
        self.state = "up"

    def __enter__(self):
        Thread(target=self.serve_forever).start()
        return self

    def __exit__(self, *exception):
        self.cut()
        self.shutdown()
        self.server_close()


class _Relay(BaseRequestHandler):
    def handle(self):
        link, browser = self.server, self.request
        link.connections.add(browser)
        if link.state == "cut":
            return
        if link.state == "stalled":
            link.stalled.add(browser)
        with suppress(OSError), socket.create_connection(link.target) as server:
            other_end = {browser: server, server: browser}
            while browser in other_end:
                [source, *_], _, _ = select.select(list(other_end), [], [])
                data = source.recv(65536)
                if browser in link.stalled:
                    if not data:
                        del other_end[source]
                elif data:
                    other_end[source].sendall(data)
                else:
                    return
