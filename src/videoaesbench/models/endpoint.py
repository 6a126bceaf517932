"""Where a hosted model is, and which key may go there."""

import os
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlsplit

from videoaesbench.errors import InputError
from videoaesbench.models.secrets import redact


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


def find_endpoint(service: Service, named_url: str | None, key_env: str | None) -> Endpoint:
    url = named_url or os.environ.get(service.url_variable) or service.url
    shown = redact(url).rstrip("/")
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InputError(f"{shown} is not a server's address. Write it as http://host:8000/v1.")
    variables = (key_env,) if key_env else () if named_url else service.key_variables
    variable = next((name for name in variables if os.environ.get(name, "").strip()), None)
    return Endpoint(
        url=parts._replace(query="", fragment="").geturl(),
        query=dict(parse_qsl(parts.query)),
        key=os.environ[variable].strip() if variable else None,
        key_variable=variable or (variables[-1] if variables else None),
        named=bool(named_url),
        shown=shown,
    )
