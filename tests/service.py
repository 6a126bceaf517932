"""A loopback stand-in for OpenAI, Anthropic and Gemini, which their real SDKs talk to."""

import base64
import json
import threading
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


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


@dataclass
class Say:
    text: str | None = "A"
    finish: str = "stop"  # Or length, refusal or blocked.
    reasoning: str | None = None
    input_tokens: int | None = None


@dataclass
class Fail:
    status: int
    message: str = "it went wrong"
    code: str | None = None
    headers: dict = field(default_factory=dict)


HANG, DROP, TRICKLE, JUNK = "hang", "drop", "trickle", "junk"


def plainly(seen):
    if seen.judging:
        return Say("Close to the reference.\nScore: 2")
    return Say("True" if "True or False" in seen.text else "A")


class Service(ThreadingHTTPServer):
    """Set `behave` to a function from a `Seen` to a `Say`, a `Fail` or one of the mishaps."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.behave = plainly
        self.seen = []
        self.uploads = []
        self.files = {}
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def spec(self, service="openai", name="model"):
        return f"{service}:{name}@{self.url}" + ("/v1" if service == "openai" else "")

    @property
    def answered(self):
        return [seen for seen in self.seen if not seen.judging]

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
        file = self.server.files.get(self.path[self.path.find("files/") :])
        if file is None:
            return self.fail(Fail(403, "You may not access the File or it may not exist."))
        file["state"] = "ACTIVE"
        return self.reply(200, file)

    def do_POST(self):
        data = self.rfile.read(int(self.headers["Content-Length"]))
        if "upload" in self.path:
            return self.upload(data)
        seen = read_request(self.path, dict(self.headers), json.loads(data))
        self.server.seen.append(seen)
        if seen.service == "gemini" and not self.server.files.keys() >= set(seen.videos):
            return self.fail(Fail(403, "You may not access the File or it may not exist."))
        action = self.server.behave(seen)
        if isinstance(action, Fail):
            return self.fail(action)
        if isinstance(action, str):
            return self.misbehave(action)
        if action.finish == "blocked" and seen.service != "gemini":
            return self.fail(Fail(400, "Your prompt was flagged.", "content_policy_violation"))
        usual = len(seen.text) // 4 + 200 * len(seen.images) + 1000 * len(seen.videos)
        return self.reply(200, WRITERS[seen.service](action, action.input_tokens or usual))

    def misbehave(self, how):
        self.close_connection = True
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
    service = "gemini" if "contents" in body else "anthropic" if "/messages" in path else "openai"
    parts = body["contents"][0]["parts"] if service == "gemini" else body["messages"][0]["content"]
    texts, images, videos = [], [], []
    for part in [{"text": parts}] if isinstance(parts, str) else parts:
        if "text" in part:
            texts.append(part["text"])
        elif "fileData" in part:
            videos.append(part["fileData"].get("fileUri") or part["fileData"]["file_uri"])
        elif "video_url" in part:
            videos.append(base64.b64decode(part["video_url"]["url"].partition(",")[2]))
        elif "image_url" in part:
            images.append(base64.b64decode(part["image_url"]["url"].partition(",")[2]))
        else:
            images.append(
                base64.urlsafe_b64decode((part.get("source") or part["inlineData"])["data"])
            )
    return Seen(service, path, headers, body, "\n".join(texts), images, videos)


def as_openai(say, tokens):
    refused = say.finish == "refusal"
    message = {
        "role": "assistant",
        "content": None if refused else say.text,
        "refusal": say.text if refused else None,
        "reasoning_content": say.reasoning,
    }
    return {
        "model": "model-1",
        "choices": [{"message": message, "finish_reason": "stop" if refused else say.finish}],
        "usage": {"prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10},
    }


def as_anthropic(say, tokens):
    blocks = [("thinking", say.reasoning), ("text", say.text)]
    reasons = {"stop": "end_turn", "length": "max_tokens", "refusal": "refusal"}
    return {
        "model": "model-1",
        "content": [{"type": kind, kind: text} for kind, text in blocks if text],
        "stop_reason": reasons[say.finish],
        "usage": {"input_tokens": tokens, "output_tokens": 10},
    }


def as_gemini(say, tokens):
    if say.finish == "blocked":
        return {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}
    parts = [{"text": say.reasoning, "thought": True}, {"text": say.text}]
    reasons = {"stop": "STOP", "length": "MAX_TOKENS", "refusal": "SAFETY"}
    content = {"parts": [part for part in parts if part["text"]] or None}
    return {
        "modelVersion": "model-1",
        "candidates": [{"content": content, "finishReason": reasons[say.finish]}],
        "usageMetadata": {
            "promptTokenCount": tokens,
            "candidatesTokenCount": 4,
            "thoughtsTokenCount": 6,
        },
    }


WRITERS = {"openai": as_openai, "anthropic": as_anthropic, "gemini": as_gemini}
