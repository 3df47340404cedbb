"""The HTTP port: Connect, gRPC-Web, Play over WebSockets, the web page, health and metrics."""

from cardhall.service.transports.http.port import HttpPort

__all__ = ["HttpPort"]
