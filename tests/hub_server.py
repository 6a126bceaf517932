"""A stand-in for the Hugging Face Hub on loopback, for the real client library to talk to.

with serve_hub() as hub:
    hub.publish("owner/name", {"questions.jsonl": b"...", "videos.zip": zipped({...})})
    monkeypatch.setenv("HF_ENDPOINT", hub.url)
"""

import hashlib
import io
import json
import re
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

INFO = re.compile(r"/api/datasets/([^/]+/[^/]+)(?:/revision/(.+))?")
FILE = re.compile(r"/datasets/([^/]+/[^/]+)/resolve/([^/]+)/(.+)")


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos = {}
        self.downloads = []  # The name of each file that was sent.
        self.refusals = {"listing": [], "file": []}  # Statuses to answer with first.

    def publish(self, repo, files, branch="main"):
        """Add a commit that holds these files, and return its hash."""
        commit = hashlib.sha1(repr(files).encode()).hexdigest()
        self.repos.setdefault(repo, {}).update(dict.fromkeys((branch, commit), (commit, files)))
        return commit


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        match = INFO.fullmatch(path) or FILE.fullmatch(path)
        if not match or match[1] not in self.server.repos:
            return self.refuse("RepoNotFound")
        if statuses := self.server.refusals["listing" if match.re is INFO else "file"]:
            return self.send(statuses.pop(0), b"{}", {"Retry-After": "0"})
        if not (found := self.server.repos[match[1]].get(match[2] or "main")):
            return self.refuse("RevisionNotFound")
        commit, files = found
        if match.re is INFO:
            info = {"id": match[1], "sha": commit, "siblings": [{"rfilename": n} for n in files]}
            return self.send(200, json.dumps(info).encode(), {})
        if (content := files.get(match[3])) is None:
            return self.refuse("EntryNotFound")
        if self.command == "GET":
            self.server.downloads.append(match[3])
        etag = f'"{hashlib.sha256(content).hexdigest()}"'
        return self.send(200, content, {"X-Repo-Commit": commit, "ETag": etag})

    do_HEAD = do_GET

    def refuse(self, code):
        self.send(404, b"{}", {"X-Error-Code": code})

    def send(self, status, body, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *args):
        pass


@contextmanager
def serve_hub():
    with Hub() as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield hub
        finally:
            hub.shutdown()
