"""Where a hosted model is, and which key may go there."""

import hashlib
import os
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlsplit

from videoaesbench.errors import InputError
from videoaesbench.models.secrets import redact

_KEY_FIELD = re.compile("key|token|secret|sig|auth|pass|code", re.IGNORECASE)


@dataclass(frozen=True)
class Service:
    url: str
    url_variable: str  # The one that the vendor's own SDK reads.
    key_variables: tuple[str, ...]
    max_frames: int
    max_bytes: int  # Of a whole request.


# From the vendors' documentation. A server named with @URL enforces its own limits.
SERVICES = {
    "openai": Service(
        "https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",), 500, 50_000_000
    ),
    "anthropic": Service(
        "https://api.anthropic.com", "ANTHROPIC_BASE_URL", ("ANTHROPIC_API_KEY",), 100, 32_000_000
    ),
    "gemini": Service(
        "https://generativelanguage.googleapis.com",
        "GOOGLE_GEMINI_BASE_URL",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        3000,
        100_000_000,
    ),
}


@dataclass(frozen=True)
class Endpoint:
    url: str = field(repr=False)  # Without its query. It may hold a login.
    query: dict[str, str] = field(repr=False)
    key: str | None = field(repr=False)
    key_variable: str | None
    named: bool  # By @URL, so it may be anyone's server.
    shown: str  # The URL, safe to store and print.

    @property
    def secrets(self) -> list[str]:
        login = urlsplit(self.url)
        password = login.password or login.username or ""
        hidden = (value for name, value in self.query.items() if name != "api-version")
        candidates = [self.key or "", password, unquote(password), *hidden]
        return [secret for secret in candidates if len(secret) >= 6]

    @property
    def identity(self) -> str:
        """`shown` masks the query, which may choose a deployment. A new key changes nothing."""
        plain = sorted(pair for pair in self.query.items() if not _KEY_FIELD.search(pair[0]))
        digest = hashlib.sha256(repr(plain).encode()).hexdigest()[:8]
        return f"{self.shown} {digest}" if plain else self.shown


def find_endpoint(service: Service, spec: str, key_env: str | None) -> tuple[str, Endpoint]:
    """The model's name and its endpoint, from NAME or NAME@URL."""
    name, named_url = _split(spec)
    url = named_url or os.environ.get(service.url_variable) or service.url
    shown = redact(url).rstrip("/")
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InputError(f"{shown} is not a server's address. Write it as http://host:8000/v1.")
    variables = tuple(filter(None, [key_env])) if named_url else service.key_variables
    variable = next((each for each in variables if os.environ.get(each, "").strip()), None)
    return name, Endpoint(
        url=parts._replace(query="", fragment="").geturl(),
        query=dict(parse_qsl(parts.query)),
        key=os.environ[variable].strip() if variable else None,
        key_variable=variable or (variables[-1] if variables else None),
        named=bool(named_url),
        shown=shown,
    )


def _split(spec: str) -> tuple[str, str | None]:
    """Names can hold an @ too. A URL with no scheme is split off, so that it gets refused."""
    at = re.search(r"@(?=\w+://)", spec) or re.search(
        r"(?<=.)@(?=localhost|\d+\.\d+\.|.*[:/])", spec
    )
    return (spec[: at.start()], spec[at.end() :]) if at else (spec, None)
