"""Serving a review on loopback until it is interrupted."""

import logging
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache

from waitress.server import create_server

from videoaesbench.errors import InputError
from videoaesbench.review.app import Page, make_app
from videoaesbench.review.guard import Guard
from videoaesbench.review.queue import Review

LOOPBACK = "127.0.0.1"
PORTS = range(8746, 8766)  # The same from start to start, so that an open tab finds the server.


def serve(review: Review, port: int | None, browser: bool, tell: Callable[[str], None]) -> None:
    queue = review.load()
    guard = Guard(f"{queue.mode} {queue.reviews.folder.resolve()}")
    tell_once = cache(tell)  # A page that retries would repeat itself.
    page = Page(review, queue, guard, tell_once)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # It warns of any short wait.
    with _listen(port) as listener, closing(page.copies), suppress(KeyboardInterrupt):
        page.update()
        server = create_server(make_app(page, guard, tell_once), sockets=[listener], threads=8)
        url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/?token={guard.token}"
        tell(f"Open {url}")
        tell(f"Each decision is saved at once in {queue.reviews.folder}. Ctrl-C stops.")
        if browser:  # A text-mode browser would block.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        server.run()
    page.update()


def _listen(port: int | None) -> socket.socket:
    for each in [*PORTS, 0] if port is None else [port]:
        with suppress(OSError):
            return socket.create_server((LOOPBACK, each))
    raise InputError(f"--port {port} is taken or not allowed. Choose another, or leave it out.")
