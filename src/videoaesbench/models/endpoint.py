"""Where a hosted model is, and which key may go there."""

import base64
import hashlib
import ipaddress
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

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
    login: str | None = None  # What to check at a cloud, whose SDK finds credentials by itself.


# From the vendors' documentation. A server named with @URL enforces its own limits.
SERVICES = {
    "openai": Service(
        "https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",), 1500, 50_000_000
    ),
    "anthropic": Service(
        "https://api.anthropic.com", "ANTHROPIC_BASE_URL", ("ANTHROPIC_API_KEY",), 600, 32_000_000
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
    login: str | None = None  # As in `Service`.
    other_secrets: tuple[str, ...] = field(default=(), repr=False)  # Sent in a request's body.

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def place(self) -> str:
        """For messages. Only a cloud's SDK knows the address of the user's region."""
        return "the cloud's address for your region" if self.login else self.shown

    @property
    def origin(self) -> str:
        parts = urlsplit(self.url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
        return f"{parts.scheme}://{self._bracketed_host}:{port}"

    @property
    def mounts(self) -> dict[str, None]:
        """For httpx: reach this machine directly, since a proxy would see the key."""
        try:
            address = ipaddress.ip_address(self.host)
            local = address.is_loopback or address.is_unspecified
        except ValueError:
            local = self.host.rstrip(".").rpartition(".")[2] == "localhost"
        return {f"all://{self._bracketed_host}": None} if local else {}

    @property
    def _bracketed_host(self) -> str:
        return f"[{self.host}]" if ":" in self.host else self.host

    @property
    def secrets(self) -> list[str]:
        login = urlsplit(self.url)
        password = login.password or login.username or ""
        hidden = (value for name, value in self.query.items() if name != "api-version")
        basic = unquote(f"{login.username}:{login.password or ''}") if password else ""
        header = base64.b64encode(basic.encode()).decode()
        candidates = [self.key or "", password, unquote(password), header, *hidden]
        candidates += self.other_secrets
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
    parts, shown = _parse(url), redact(url).rstrip("/")
    if service.login and named_url:
        raise InputError(f"this service takes no @URL. Set {service.url_variable} in its place.")
    takes_own_key = named_url or (key_env and shown != service.url and not service.login)
    variables = tuple(filter(None, [key_env])) if takes_own_key else service.key_variables
    variable = next((each for each in variables if os.environ.get(each, "").strip()), None)
    return name, Endpoint(
        url=parts._replace(query="", fragment="").geturl(),
        query=dict(parse_qsl(parts.query)),
        key=os.environ[variable].strip() if variable else None,
        key_variable=variable or (variables[-1] if variables else None),
        named=bool(named_url),
        shown=shown,
        login=service.login,
    )


def _parse(url: str) -> SplitResult:
    with suppress(ValueError):
        parts = urlsplit(url)
        # An @ past the host ends a password that holds / or ?, whose start would pass for a host.
        in_a_value = parts.path and re.fullmatch(r"[^@]*=[^/]*", parts.query)
        whole = "@" not in parts.path + parts.fragment + ("" if in_a_value else parts.query)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and whole:
            return parts
    if "@" in url:
        raise InputError(
            f"the address that ends in {redact(url.rpartition('@')[2])} can't be read. Write it as "
            "http://user:password@host:8000/v1, with %2F, %3F, %23 and %40 for /, ?, # and @."
        )
    raise InputError(f"{redact(url)} is not a server's address. Write it as http://host:8000/v1.")


def _split(spec: str) -> tuple[str, str | None]:
    """Names can hold an @ too. A URL with no scheme is split off, so that it gets refused."""
    at = re.search(r"@(?=\w+://)", spec) or re.search(
        r"(?<=.)@(?=localhost|\d+\.\d+\.|.*[:/])", spec
    )
    return (spec[: at.start()], spec[at.end() :]) if at else (spec, None)
