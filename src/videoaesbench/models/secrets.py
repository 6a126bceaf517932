"""Keeping keys out of run folders and the terminal."""

import os
import re
from collections.abc import Iterable
from typing import Any

MASK = "***"

_SECRET_NAME = re.compile(
    r"(?:^|[_-])(?:api)?(?:key|token|secret|password|authorization|credentials?)$", re.IGNORECASE
)
_URL_LOGIN = re.compile(r"(?<=://)[^/\s]*@")
_URL_QUERY = re.compile(r"([?&](?!api-version=)[\w.-]+=)[^&\s'\"]+")
# Services quote a key back with its middle starred out, which no exact search would find.
_KEY_SHAPE = re.compile(r"\b(?:sk-|AIza|hf_)[\w*-]{8,}")


def hide(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, MASK)
    return text


def redact(message: str, secrets: Iterable[str] = ()) -> str:
    """For specs and errors: also whatever looks like a key, or is one in the environment."""
    ambient = [
        value
        for name, value in os.environ.items()
        if len(value) >= 12 and _SECRET_NAME.search(name)
    ]
    message = _URL_LOGIN.sub("", hide(message, [*secrets, *ambient]))
    return _KEY_SHAPE.sub(MASK, _URL_QUERY.sub(rf"\1{MASK}", message))


def redact_fields(value: Any) -> Any:
    """For extra request fields, which some gateways use to carry a key."""
    if isinstance(value, dict):
        return {
            name: MASK if _SECRET_NAME.search(name) else redact_fields(inner)
            for name, inner in value.items()
        }
    if isinstance(value, list):
        return [redact_fields(inner) for inner in value]
    return redact(value) if isinstance(value, str) else value
