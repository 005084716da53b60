"""A static server that only this machine can reach, which `asv preview` is not."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from ridgecheck.errors import UsageError

LOOPBACK = "127.0.0.1"


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        """Keep the address, and not a log of requests, as the last line on the terminal."""


def open_server(folder: Path, port: int) -> ThreadingHTTPServer:
    """Listen on loopback. Port 0 takes any that is free."""
    try:
        return ThreadingHTTPServer((LOOPBACK, port), partial(_QuietHandler, directory=str(folder)))
    except (OSError, OverflowError) as error:
        raise UsageError(
            f"Cannot listen on port {port} ({error}). Choose another, or leave out --port."
        ) from None


def address(server: ThreadingHTTPServer) -> str:
    return f"http://{LOOPBACK}:{server.server_port}/"
