"""Keeping keys out of run folders and the terminal."""

import html
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

MASK = "***"

_SECRET_VARIABLE = re.compile(
    r"(?:^|[_-])(?:api)?(?:key|token|secret|password|authorization|credentials?)$"
    r"|^AWS_BEARER_TOKEN",
    re.IGNORECASE,
)
# In any spelling: api_key, accessToken, X-Auth. Not max_tokens, stop_token_ids or author.
_SECRET_FIELD = re.compile(
    r"(?:keys?|(?<![eb]os_)(?<!pad_)token|pass|pwd|sig|jwt|session)(?:[_-]?(?:value|\d+))?$"
    r"|auth(?!or(?!i[sz]))|secret|passw|passphrase|credential|bearer|cookie|signature|api.?key"
    r"|(?:access|api|refresh).?token",
    re.IGNORECASE,
)
# A password may hold any character. Digits alone after the colon are a port.
_URL_LOGIN = re.compile(r"(?<=://)(?:[^/\s:\[]*:(?!\d+\b)[^\n]*|[^?\s]*)@")
_URL_QUERY = re.compile(r"([?&](?!api-version=)[\w.-]+=)[^&\s'\"]+")
# Services quote a key back with its middle starred out, which no exact search would find.
_KEY_SHAPE = re.compile(
    r"\b(?:sk-|AIza|hf_(?=[A-Za-z\d*]{16}))[\w*-]{8,}|(?<=\bBearer )[\w.~+/=-]{12,}"
)


def hide(text: str, secrets: Iterable[str]) -> str:
    """Mask each secret, also where a server has escaped it for JSON, a URL or a page."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        text = _spellings(secret).sub(MASK, text)
    return text


@lru_cache(maxsize=256)
def _spellings(secret: str) -> re.Pattern[str]:
    def spell(character: str) -> str:
        if character.isascii() and character.isalnum():
            return character
        in_url = "".join(f"%(?:25)*{byte:02x}" for byte in character.encode(errors="replace"))
        in_json = re.escape(json.dumps(character)[1:-1].lstrip("\\") or "\\")
        code = ord(character)
        escaped = rf"\\{{1,8}}(?:{in_json}|u{code:04x})|{in_url}|&#0*{code};|&#x0*{code:x};"
        plain = {character, html.escape(character), character.replace(" ", "+")}
        return f"(?:(?i:{escaped})|{'|'.join(map(re.escape, sorted(plain, reverse=True)))})"

    return re.compile("".join(map(spell, secret)))


def redact(message: str, secrets: Iterable[str] = ()) -> str:
    """For specs and errors: also whatever looks like a key, or is one in the environment.

    >>> redact("http://me:pass/word@host/v1?key=1")
    'http://host/v1?key=***'
    """
    ambient = [
        value
        for name, value in os.environ.items()
        if len(value) >= 12 and _SECRET_VARIABLE.search(name)
    ]
    message = _URL_LOGIN.sub("", hide(message, [*secrets, *ambient]))
    return _KEY_SHAPE.sub(MASK, _URL_QUERY.sub(rf"\1{MASK}", message))


def redact_fields(value: Any) -> Any:
    """For extra request fields, which some gateways use to carry a key."""
    if isinstance(value, Mapping):
        return {
            name: MASK if _SECRET_FIELD.search(str(name)) else redact_fields(inner)
            for name, inner in value.items()
        }
    if isinstance(value, list | tuple):
        return [redact_fields(inner) for inner in value]
    return redact(value) if isinstance(value, str) else value


def secrets_in(value: object, secret: bool = False) -> Iterator[str]:
    """The strings that `redact_fields` masks for their names, which a server may quote back."""
    if isinstance(value, Mapping):
        for name, inner in value.items():
            yield from secrets_in(inner, secret or bool(_SECRET_FIELD.search(str(name))))
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from secrets_in(inner, secret)
    elif secret and isinstance(value, str | int):
        yield str(value).removeprefix("Bearer ")
