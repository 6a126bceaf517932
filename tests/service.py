"""A loopback stand-in for OpenAI, Anthropic and Gemini, which their real SDKs talk to."""

import base64
import json
import re
import threading
import time
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from videoaesbench.models.fingerprint import SAY_OK, WEIGHT_PROBES

KEY = "vendor-key-0123456789abcdef"
STORY = "The fox tuned the violin by the lamp of the lighthouse, and the sea leaned in to listen."


@dataclass
class Seen:
    """One request, whichever service it was meant for."""

    service: str
    path: str
    headers: dict
    body: dict
    text: str
    images: list
    videos: list
    at: float = field(default_factory=time.monotonic)

    @property
    def judging(self):
        return "Reference answer:" in self.text

    @property
    def model(self):
        return self.body.get("model") or re.search(r"models?/([^/:]+)", self.path)[1]

    @property
    def max_tokens(self):
        fields = self.body.get("generationConfig", self.body)
        return next(value for name, value in fields.items() if re.fullmatch("max.*okens", name))

    @property
    def wants_logprobs(self):
        return bool(self.body.get("generationConfig", self.body).get("logprobs"))

    @property
    def measuring(self):
        """Whether it only measures what frames cost."""
        return self.text == SAY_OK and bool(self.images)

    @property
    def probing(self):
        """Whether it only checks which model this is."""
        return self.text in (SAY_OK, WEIGHT_PROBES[0].prompt) and not self.measuring


@dataclass
class Say:
    text: str | None = "A"
    finish: str = "stop"  # Or length, refusal, blocked, or any word of the service's own.
    reasoning: str | None = None
    input_tokens: int | None = None  # By default, what the request would cost.
    output_tokens: int = 10
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    logprobs: list | None = None  # {token: log-probability} for each place, the chosen one first.
    model: str | None = None  # By default the one asked for; "model" is served as "model-1".
    fingerprint: str | None = None


@dataclass
class Fail:
    status: int
    message: str = "it went wrong"
    code: str | None = None
    headers: dict = field(default_factory=dict)


HANG, DROP, TRICKLE, JUNK = "hang", "drop", "trickle", "junk"


def plainly(seen):
    if seen.judging and "begins ===\n\n===" in seen.text:
        return Say("It says nothing.\nScore: 0")
    if seen.judging:
        return Say("Close to the reference.\nScore: 2")
    return Say("True" if "True or False" in seen.text else "A")


def for_free(text):
    return lambda seen: Say(text, input_tokens=0, output_tokens=0)


class Service(ThreadingHTTPServer):
    """Set `behave` to a function from a `Seen` to a `Say`, a `Fail`, a mishap or a whole body.

    Identity probes go to `identify` and are kept in `probes`. Calls that measure frames go to
    `measure` and are kept in `measured`. By default both count no tokens, and so cost nothing.
    """

    daemon_threads = True
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.behave = plainly
        self.identify = for_free(STORY)
        self.measure = for_free("OK")
        self.seen, self.probes, self.measured = [], [], []
        self.listed = []  # What GET /v1/models gives.
        self.uploads = []
        self.files = {}
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def spec(self, service="openai", name="model"):
        return f"{service}:{name}@{self.url}" + ("/v1" if service == "openai" else "")

    @property
    def answered(self):
        return [seen for seen in self.seen if not seen.judging]

    def respond(self, seen):
        if seen.probing:
            self.probes.append(seen)
            return self.identify(seen)
        if seen.measuring:
            self.measured.append(seen)
            return self.measure(seen)
        self.seen.append(seen)
        uploaded = [video for video in seen.videos if isinstance(video, str)]
        if not self.files.keys() >= set(uploaded):
            return Fail(403, "You may not access the File or it may not exist.")
        return self.behave(seen)

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose in these tests."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        if self.path.partition("?")[0].endswith("/models"):
            return self.reply(200, {"data": self.server.listed})
        file = self.server.files.get(self.path[self.path.find("files/") :])
        if file is None:
            return self.fail(Fail(403, "You may not access the File or it may not exist."))
        file["state"] = "ACTIVE"
        return self.reply(200, file)

    def do_POST(self):
        data = self.rfile.read(int(self.headers["Content-Length"]))
        if "upload" in self.path:
            return self.upload(data)
        if self.path == "/token":  # Where a made-up Google account signs in.
            return self.reply(200, {"access_token": "made-up-token", "expires_in": 3600})
        seen = read_request(self.path, dict(self.headers), json.loads(data))
        action = self.server.respond(seen)
        if isinstance(action, Fail):
            return self.fail(action)
        if isinstance(action, str):
            return self.misbehave(action)
        if isinstance(action, dict):
            return self.reply(200, action)
        if action.finish == "blocked" and seen.service != "gemini":
            return self.fail(Fail(400, "Your prompt was flagged.", "content_policy_violation"))
        return self.reply(200, write_response(seen, action))

    def misbehave(self, how):
        self.close_connection = how != JUNK  # After a whole reply, the client may use it again.
        if how == JUNK:
            self.reply(200, {"hello": "I am a proxy"})
        elif how == HANG:
            self.server.closing.wait(60)
        elif how == TRICKLE:
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n")
            while not self.server.closing.wait(0.05):
                self.wfile.write(b" ")

    def upload(self, data):
        if "start" in self.headers.get("X-Goog-Upload-Command", ""):
            return self.reply(200, {}, {"X-Goog-Upload-URL": f"{self.server.url}/upload/bytes"})
        self.server.uploads.append(data)
        name = f"files/{len(self.server.uploads)}"
        expiry = datetime.now(UTC) + timedelta(hours=48)
        file = {"name": name, "uri": name, "mimeType": "video/mp4", "state": "PROCESSING"}
        self.server.files[name] = file | {"expirationTime": expiry.isoformat()}
        return self.reply(200, {"file": self.server.files[name]}, {"X-Goog-Upload-Status": "final"})

    def fail(self, fail):
        error = {"message": fail.message, "type": fail.code, "code": fail.code or fail.status}
        self.reply(fail.status, {"error": error}, fail.headers)

    def reply(self, status, body, headers=None):
        data = json.dumps(body).encode()
        self.send_response(status)
        usual = {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in (usual | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)


def read_request(path, headers, body):
    headers = {name.lower(): value for name, value in headers.items()}
    if "contents" in body:
        service, parts = "gemini", body["contents"][0]["parts"]
    else:
        service = "anthropic" if "/messages" in path or "anthropic_version" in body else "openai"
        parts = (body.get("messages") or body["input"])[0]["content"]
    texts, images, videos = [], [], []
    for part in [{"text": parts}] if isinstance(parts, str) else parts:
        if "text" in part:
            texts.append(part["text"])
        elif "fileData" in part:
            videos.append(part["fileData"]["fileUri"])
        else:
            media = part.get("image_url") or part.get("video_url") or part.get("source")
            media = media or part["inlineData"]
            data = media if isinstance(media, str) else media.get("url") or media["data"]
            content = base64.b64decode(data.rpartition(",")[2])
            (images if content.startswith(b"\xff\xd8") else videos).append(content)
    return Seen(service, path, headers, body, "\n".join(texts), images, videos)


def write_response(seen, say):
    """The body in which the service that was asked would say this."""
    usual = len(seen.text) // 4 + 200 * len(seen.images) + 1000 * len(seen.videos)
    say = replace(
        say,
        input_tokens=usual if say.input_tokens is None else say.input_tokens,
        model=say.model or ("model-1" if seen.model == "model" else seen.model),
        logprobs=say.logprobs if seen.wants_logprobs else None,
    )
    return (as_responses if "input" in seen.body else WRITERS[seen.service])(say)


def candidates(place, field):
    return [{"token": token, field: logprob} for token, logprob in place.items()]


def as_openai(say):
    refused = say.finish == "refusal"
    message = {
        "role": "assistant",
        "content": None if refused else say.text,
        "refusal": say.text if refused else None,
        "reasoning_content": say.reasoning,
    }
    choice = {"message": message, "finish_reason": "stop" if refused else say.finish}
    if say.logprobs:
        places = [candidates(place, "logprob") for place in say.logprobs]
        choice["logprobs"] = {"content": [top[0] | {"top_logprobs": top} for top in places]}
    return {
        "model": say.model,
        "system_fingerprint": say.fingerprint,
        "choices": [choice],
        "usage": {
            "prompt_tokens": say.input_tokens,
            "completion_tokens": say.output_tokens,
            "total_tokens": say.input_tokens + say.output_tokens,
            "prompt_tokens_details": cache_counts(say),
        },
    }


def cache_counts(say):
    return {"cached_tokens": say.cached_tokens, "cache_write_tokens": say.cache_write_tokens}


def as_responses(say):
    summary = [{"type": "summary_text", "text": say.reasoning}] if say.reasoning else []
    content = [{"type": "output_text", "text": say.text}] if say.text else []
    cut_off = say.finish == "length"
    return {
        "model": say.model,
        "error": None,
        "status": "incomplete" if cut_off else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if cut_off else None,
        "output": [
            {"type": "reasoning", "summary": summary},
            {"type": "message", "content": content},
        ],
        "usage": {
            "input_tokens": say.input_tokens,
            "output_tokens": say.output_tokens,
            "input_tokens_details": cache_counts(say),
        },
    }


def as_anthropic(say):
    blocks = [("thinking", say.reasoning), ("text", say.text)]
    return {
        "model": say.model,
        "content": [{"type": kind, kind: text} for kind, text in blocks if text],
        "stop_reason": {"stop": "end_turn", "length": "max_tokens"}.get(say.finish, say.finish),
        "usage": {
            "input_tokens": say.input_tokens - say.cached_tokens - say.cache_write_tokens,
            "cache_read_input_tokens": say.cached_tokens,
            "cache_creation_input_tokens": say.cache_write_tokens,
            "output_tokens": say.output_tokens,
        },
    }


def as_gemini(say):
    if say.finish == "blocked":
        return {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}
    parts = [{"text": say.reasoning, "thought": True}, {"text": say.text}]
    reasons = {"stop": "STOP", "length": "MAX_TOKENS", "refusal": "SAFETY"}
    candidate = {
        "content": {"parts": [part for part in parts if part["text"]] or None},
        "finishReason": reasons.get(say.finish, say.finish),
    }
    if say.logprobs:
        places = [candidates(place, "logProbability") for place in say.logprobs]
        candidate["logprobsResult"] = {
            "chosenCandidates": [top[0] for top in places],
            "topCandidates": [{"candidates": top} for top in places],
        }
    thoughts = say.output_tokens // 2 if say.reasoning else 0
    return {
        "modelVersion": say.model,
        "candidates": [candidate],
        "usageMetadata": {
            "promptTokenCount": say.input_tokens,
            "cachedContentTokenCount": say.cached_tokens,
            "candidatesTokenCount": say.output_tokens - thoughts,
            "thoughtsTokenCount": thoughts,
        },
    }


WRITERS = {"openai": as_openai, "anthropic": as_anthropic, "gemini": as_gemini}
