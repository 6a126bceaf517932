"""Keeping other sites' pages, and other users of the machine, away from the server."""

import hmac
import json
import os
import secrets
from urllib.parse import urlsplit

from flask import Request

from videoaesbench.files import cache_dir, replacing

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "media-src 'self'; connect-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    """The link's token lasts for one start. A page that shows it gets a pass, which holds for this
    review alone but across restarts, so that an open tab can go on saving."""

    def __init__(self, review: str) -> None:
        self._secret = hmac.digest(_users_secret(), os.fsencode(review), "sha256")
        self.token = secrets.token_urlsafe(16)
        self.tab_pass = self.seal("pass")

    def seal(self, *parts: object) -> str:
        """A name for these that tells nothing about them, and that nobody else can work out."""
        return hmac.new(self._secret, json.dumps(parts).encode(), "sha256").hexdigest()[:32]

    def admits(self, request: Request) -> bool:
        shown = request.headers.get("Authorization", "").removeprefix("Bearer ").encode()
        return any(hmac.compare_digest(shown, key.encode()) for key in (self.token, self.tab_pass))


def is_from_here(request: Request) -> bool:
    """Any port will do, since an SSH tunnel may use another."""
    if urlsplit(f"//{request.host}").hostname not in ("127.0.0.1", "localhost"):
        return False
    if request.headers.get("Origin") not in (None, f"http://{request.host}"):
        return False
    # A link to the page may be followed from anywhere: without the token it is an empty shell.
    site = request.headers.get("Sec-Fetch-Site", "none")
    return site in ("none", "same-origin") or request.path == "/"


def _users_secret() -> bytes:
    path = cache_dir() / "review-secret"
    if not path.exists() or not path.stat().st_size:
        with replacing(path) as scratch:
            scratch.touch(0o600)
            scratch.write_bytes(secrets.token_bytes(32))
    return path.read_bytes()
