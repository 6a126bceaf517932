"""What an SDK's exception means for the run, whichever SDK raised it."""

import email.utils
import json
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from videoaesbench.models.base import CallError, Fault
from videoaesbench.models.endpoint import Endpoint
from videoaesbench.models.secrets import redact
from videoaesbench.text import one_line

_BAD_KEY = re.compile(r"api.?key.{0,20}(?:invalid|not valid|expired)|invalid.{0,3}api.?key", re.I)
_NO_MONEY = re.compile(
    r"insufficient_quota|credit balance|insufficient balance"
    r"|billing_(?:error|hard_limit|not_active)"
    r"|spend(?:ing)? (?:limit|cap)|usage limits?|credits are depleted|PerDay|Arrearage",
    re.I,
)
_NO_MODEL = re.compile(
    r"model_not_found|(?:unknown|invalid|not a valid) model"
    r"|model.{0,80}(?:not found|does not exist|identifier is invalid)",
    re.I,
)
_NO_MEDIA = re.compile(
    r"not a multi-?modal|at most (?:[01] image|0 video)|required for image input"
    r"|unsupported content"
    r"|(?:does ?n[o']t|not|endpoints found that) support.{0,30}(?:image|vision|video|multi-?modal)"
    r"|(?:image|video)(?:_url| input)s?\W{1,3}(?:is|are) (?:not|only) supported",
    re.I,
)
_TOO_MANY_IMAGES = re.compile(r"at most \d+ image|too many images|image count \d+ exceeds", re.I)
_BLOCKED = re.compile(
    r"content.(?:policy|filter)|invalid_prompt|moderation|flagged|prohibited.content|blocklist"
    r"|\bsafety\b|image_safety|model_armor|guardrail|data_?inspection_?failed|block_?reason",
    re.I,
)
# These pass within a minute, though they come with the status or the code of an empty account.
_THROTTLED = re.compile(r"in_flight_budget|#token-limit|Throttling\.|Allocated quota exceeded")
_NO_LOGIN = re.compile(
    r"Credentials?\w*Error|RefreshError|ProfileNotFound|Token\w+Error|resolve credentials"
    r"|project_id"
)
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"([\d.]+)s"')


def explain(error: Exception, endpoint: Endpoint) -> CallError:
    """The fault behind anything that an SDK raised."""
    response: Any = getattr(error, "response", None)
    if getattr(response, "status_code", 0) >= 300:
        return from_status(response.status_code, response.text, response.headers, endpoint)
    kinds = " ".join(type(cause).__name__ for cause in _causes(error))
    detail = one_line(redact(str(list(_causes(error))[-1]), endpoint.secrets))
    if endpoint.login and _NO_LOGIN.search(f"{kinds} {detail}"):
        return CallError(f"can't sign in ({detail}). Check {endpoint.login}.", Fault.FATAL)
    if re.search("ConnectError|ConnectTimeout|ProxyError", kinds):
        fix = "Check the address and that the server is up."
        return CallError(f"can't connect to {endpoint.place} ({detail}). {fix}", Fault.UNREACHABLE)
    if "Timeout" in kinds:
        return CallError("no reply in time; --timeout allows longer", Fault.TIMEOUT)
    return CallError(f"no usable response ({type(error).__name__}: {detail})", Fault.PASSING)


def from_status(
    status: int, body: str, headers: Mapping[str, str], endpoint: Endpoint
) -> CallError:
    """The fault behind an error's status and body."""
    said = f"HTTP {status}: {one_line(redact(_message(body), endpoint.secrets), 500)}"
    body = body[:5000]
    if status in (402, 429) and _THROTTLED.search(body):
        return CallError(said, Fault.RATE_LIMIT, _retry_after(headers, body))
    if status in (400, 403, 451, 500, 502) and _BLOCKED.search(body):
        return CallError(f"the service's filter blocked the call ({said})", Fault.REJECTED)
    if fix := _fatal(status, body, endpoint):
        return CallError(f"{fix} ({said})", Fault.FATAL)
    if status == 429 and "request too large" in body.lower():  # For the account's limit a minute.
        return CallError(said, Fault.REJECTED)
    if status == 429:
        return CallError(said, Fault.RATE_LIMIT, _retry_after(headers, body))
    if status >= 500 or status in (408, 409, 424, 425, 499):
        return CallError(said, Fault.PASSING, _retry_after(headers, body))
    if status == 413 or _TOO_MANY_IMAGES.search(body):
        return CallError(f"{said}. Lower --frames or --max-side.", Fault.REJECTED)
    return CallError(said, Fault.REJECTED)


def from_body(error: object, endpoint: Endpoint) -> CallError:
    """The fault behind an error that a gateway put inside a 200."""
    code = str(error.get("code")) if isinstance(error, dict) else ""
    status = int(code) if re.fullmatch(r"[45]\d\d", code) else 500
    return from_status(status, json.dumps({"error": error}), {}, endpoint)


def _fatal(status: int, body: str, endpoint: Endpoint) -> str | None:
    """What the user must do, where no request can work until they have."""
    if status == 402 or (status < 500 and _NO_MONEY.search(body)):
        return "the account is out of credit or quota. Top it up or wait for it"
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(body)):
        if source := endpoint.login or endpoint.key_variable:
            return f"the key was refused. Check {source}"
        return (
            "the server wants a key. Name its variable with --key-env (--judge-key-env for judges)"
        )
    if status != 429 and _NO_MEDIA.search(body):
        return "the model can't take this media. Use a vision model, frames, or fewer --frames"
    if status in (404, 405) or status < 400 or (status == 400 and _NO_MODEL.search(body)):
        return f"no such model at {endpoint.place}. Check the model's name and the address"
    return None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _message(body: str) -> str:
    try:
        error = json.loads(body)["error"]
        # A gateway puts the real service's words under `metadata`.
        details = [error.get("code"), error.get("param"), (error.get("metadata") or {}).get("raw")]
        names = " ".join(str(detail) for detail in details if detail)
        return f"{error['message']} [{names}]" if names else str(error["message"])
    except (ValueError, LookupError, TypeError, AttributeError):
        return body


def _retry_after(headers: Mapping[str, str], body: str) -> float | None:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return email.utils.parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    delay = _RETRY_DELAY.search(body)  # Gemini says it in the body.
    return float(delay[1]) if delay else None
