"""The loopback service, with the three vendors' batches, files and prompt caches."""

import email
import email.policy
import itertools
import json
import re
import time
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from urllib.parse import parse_qs, urlsplit

from service import Fail, Handler, Say, Service, read_request, write_response

PAGE = 2  # Of each listing, so that clients must turn pages.
ANTHROPIC_ERRORS = {400: "invalid_request_error", 429: "rate_limit_error", 500: "api_error"}
GRPC_CODES = {400: 3, 429: 8, 500: 13}


@dataclass
class Job:
    """One batch. It runs when it is first looked at while the service isn't `paused`."""

    id: str
    service: str
    requests: dict  # A `Seen` for each id.
    size: int
    upload: str | None = None
    label: str | None = None
    created: float = field(default_factory=time.time)
    fate: str | None = None  # completed, expired, cancelled, failed or queue_full.
    results: dict = field(default_factory=dict)  # A body or a `Fail` for each id that was run.


class BatchService(Service):
    """Every request that is run, live or in a batch, goes to `behave` and is kept in `seen`.

    `fate` chooses how a `Job` ends; one that expires or is cancelled runs half of its requests.
    `at_step` is told of each upload, create, poll, list, download and delete, once it has taken
    effect and before its reply. `refuse` is told before. Either may return a `Fail` or a mishap.
    """

    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = BatchHandler
        self.jobs, self.stored = {}, {}  # What it holds now. A stored file is a name and bytes.
        self.created = []
        self.paused = False
        self.fate = lambda job: "completed"
        self.refuse = self.at_step = lambda step: None
        self.steps = []  # Each with its headers.
        self._ids = itertools.count(1)

    @property
    def live(self):
        return [seen for seen in self.seen if "batch" not in seen.headers]

    @property
    def is_clean(self):
        """OpenAI's batches can't be deleted, but hold nothing once their files are."""
        return not self.stored and all(job.service == "openai" for job in self.jobs.values())

    def store(self, name, content):
        self.stored[id := f"file{next(self._ids)}"] = (name, content)
        return id

    def create(self, service, path, bodies, size, **known):
        assert all(re.fullmatch(r"[\w-]{1,64}", id) for id, _ in bodies)
        requests = {id: read_request(path, {"batch": "yes"}, body) for id, body in bodies}
        assert len(requests) == len(bodies)
        job = Job(f"batch{next(self._ids)}", service, requests, size, **known)
        self.jobs[job.id] = job
        self.created.append(job)
        return job

    def advance(self, job):
        if job.fate or self.paused:
            return job
        job.fate = self.fate(job)
        count = len(job.requests)
        share = {"completed": count, "expired": count // 2, "cancelled": count // 2}
        run = share.get(job.fate, 0) * (job.service != "gemini" or job.fate == "completed")
        for id, seen in list(job.requests.items())[:run]:
            said = self.respond(seen)
            job.results[id] = write_response(seen, said) if isinstance(said, Say) else said
        for kind, lines in RESULTS[job.service](job).items():
            if lines:  # In another order than they were asked in.
                content = "".join(
                    json.dumps(line, ensure_ascii=False) + "\n" for line in lines[::-1]
                )
                self.stored[f"{job.id}{kind}"] = (kind, content.encode())
        return job


class BatchHandler(Handler):
    def do_GET(self):
        return self.route("GET") or super().do_GET()

    def do_POST(self):
        return self.route("POST") or super().do_POST()

    def do_DELETE(self):
        return self.route("DELETE")

    def route(self, method):
        path = urlsplit(self.path).path
        if "x-goog-api-key" in self.headers:  # Its paths are much like OpenAI's.
            path = re.sub(r"/v1\w*/", "/gemini/", path)
        for pattern, step, handle in ROUTES:
            if found := re.fullmatch(pattern, f"{method} {path}"):
                self.data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                self.server.steps.append((step, dict(self.headers)))
                if not (mishap := self.server.refuse(step)):
                    try:
                        response = handle(self, *found.groups())
                    except KeyError:
                        response = Fail(404, "Not found.")
                    mishap = self.server.at_step(step)
                self.send(mishap or response)
                return True
        return False

    def send(self, response):
        if isinstance(response, Fail):
            self.fail(response)
        elif isinstance(response, str):
            self.misbehave(response)
        elif isinstance(response, bytes):
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % len(response))
            self.wfile.write(response)
        else:
            self.reply(200, *(response if isinstance(response, tuple) else [response]))

    def page(self, entries, cursor, name="id"):
        """Newest first. Also says whether there are more."""
        entries = entries[::-1]
        after = parse_qs(urlsplit(self.path).query).get(cursor, [None])[0]
        start = [each[name] for each in entries].index(after) + 1 if after else 0
        return entries[start : start + PAGE], start + PAGE < len(entries)

    def jobs_of(self, service):
        return [
            self.server.advance(j) for j in [*self.server.jobs.values()] if j.service == service
        ]

    def job(self, id):
        return self.server.advance(self.server.jobs[id])

    def lines_of(self, file):
        content = self.server.stored[file][1]
        return [json.loads(line) for line in content.splitlines()], len(content)

    def download(self, file):
        return self.server.stored[file][1]

    def delete_file(self, file):
        del self.server.stored[file]
        return {"id": file, "deleted": True}

    def delete_job(self, id):
        if not self.server.jobs[id].fate:
            return Fail(400, "It has not ended.")
        del self.server.jobs[id]
        self.server.stored.pop(f"{id}out", None)
        return {"id": id}

    def openai_upload(self):
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        form = email.message_from_bytes(head + self.data, policy=email.policy.HTTP)
        file = next(part for part in form.iter_parts() if part.get_filename())
        return {"id": self.server.store(file.get_filename(), file.get_payload(decode=True))}

    def openai_files(self):
        files = [{"id": id, "filename": name} for id, (name, _) in self.server.stored.items()]
        data, more = self.page(files, "after")
        return {"data": data, "has_more": more}

    def openai_create(self):
        asked = json.loads(self.data)
        lines, size = self.lines_of(asked["input_file_id"])
        assert {(line["method"], line["url"]) for line in lines} == {("POST", asked["endpoint"])}
        bodies = [(line["custom_id"], line["body"]) for line in lines]
        upload = asked["input_file_id"]
        return as_openai_job(
            self.server.create("openai", asked["endpoint"], bodies, size, upload=upload)
        )

    def openai_list(self):
        data, more = self.page(list(map(as_openai_job, self.jobs_of("openai"))), "after")
        return {"data": data, "has_more": more}

    def anthropic_create(self):
        bodies = [(each["custom_id"], each["params"]) for each in json.loads(self.data)["requests"]]
        job = self.server.create("anthropic", "/v1/messages", bodies, len(self.data))
        return self.as_anthropic_job(job)

    def anthropic_list(self):
        jobs = list(map(self.as_anthropic_job, self.jobs_of("anthropic")))
        data, more = self.page(jobs, "after_id")
        return {"data": data, "has_more": more, "last_id": data[-1]["id"] if data else None}

    def as_anthropic_job(self, job):
        counts = dict.fromkeys(["processing", "succeeded", "errored", "canceled", "expired"], 0)
        return {
            "id": job.id,
            "created_at": datetime.fromtimestamp(job.created, UTC).isoformat(),
            "processing_status": "ended" if job.fate else "in_progress",
            "request_counts": counts
            | {"succeeded" if job.fate else "processing": len(job.requests)},
            "results_url": job.fate and f"{self.server.url}/v1/messages/batches/{job.id}/results",
        }

    def gemini_begin_upload(self):
        file = json.loads(self.data)["file"]
        name = file.get("display_name") or file.get("displayName")
        url = f"{self.server.url}/batch-bytes/{name}" if name else f"{self.server.url}/upload/bytes"
        self.server.arriving = b""
        return {}, {"X-Goog-Upload-URL": url}

    def gemini_upload(self, name):
        self.server.arriving += self.data
        if "finalize" not in self.headers["X-Goog-Upload-Command"]:
            return {}, {"X-Goog-Upload-Status": "active"}
        file = {"name": f"files/{self.server.store(name, self.server.arriving)}"}
        return {"file": file}, {"X-Goog-Upload-Status": "final"}

    def gemini_files(self):
        stored = self.server.stored.items()
        files = [{"name": f"files/{id}", "displayName": name} for id, (name, _) in stored]
        data, more = self.page(files, "pageToken", "name")
        return {"files": data, "nextPageToken": data[-1]["name"] if more else None}

    def gemini_create(self, model):
        asked = json.loads(self.data)["batch"]
        lines, size = self.lines_of(asked["inputConfig"]["fileName"].removeprefix("files/"))
        bodies = [(line["key"], line["request"]) for line in lines]
        label = asked["displayName"]
        return as_gemini_job(
            self.server.create("gemini", f"/models/{model}", bodies, size, label=label)
        )

    def gemini_list(self):
        jobs = list(map(as_gemini_job, self.jobs_of("gemini")))
        data, more = self.page(jobs, "pageToken", "name")
        return {"operations": data, "nextPageToken": data[-1]["name"] if more else None}

    def gemini_redirect(self, _):
        return Fail(302, headers={"Location": f"/download{self.path}"})


def as_openai_job(job):
    files = {kind: f"{job.id}{kind}" for kind, lines in openai_results(job).items() if lines}
    code = {"queue_full": "token_limit_exceeded", "failed": "invalid_request"}.get(job.fate)
    return {
        "id": job.id,
        "created_at": int(job.created),
        "input_file_id": job.upload,
        "status": "failed" if code else job.fate or "in_progress",
        "errors": code and {"data": [{"code": code, "message": f"It met {code}."}]},
        "request_counts": {"total": len(job.requests), "completed": len(job.results), "failed": 0},
        "output_file_id": files.get("out"),
        "error_file_id": files.get("err"),
    }


def as_gemini_job(job):
    state = {None: "RUNNING", "completed": "SUCCEEDED"}.get(job.fate) or job.fate.upper()
    metadata = {"displayName": job.label, "state": f"BATCH_STATE_{state}"}
    output = {"output": {"responsesFile": f"files/{job.id}out"}} if job.results else {}
    return {"name": f"batches/{job.id}", "metadata": metadata | output}


def openai_results(job):
    out, err = [], []
    for id in job.requests if job.fate in ("completed", "expired", "cancelled") else ():
        result = job.results.get(id)
        if result is None:
            error = {"code": f"batch_{job.fate}", "message": f"The batch was {job.fate}."}
            err.append({"custom_id": id, "response": None, "error": error})
        elif isinstance(result, Fail):
            body = {"error": {"message": result.message, "code": result.code}}
            err.append({"custom_id": id, "response": {"status_code": result.status, "body": body}})
        else:
            response = {"status_code": 200, "body": result}
            out.append({"custom_id": id, "response": response, "error": None})
    return {"out": out, "err": err}


def anthropic_results(job):
    def outcome(result):
        if result is None:
            return {"type": "canceled" if job.fate == "cancelled" else "expired"}
        if not isinstance(result, Fail):
            return {"type": "succeeded", "message": result}
        error = {"type": ANTHROPIC_ERRORS[result.status], "message": result.message}
        return {"type": "errored", "error": {"type": "error", "error": error}}

    return {
        "out": [{"custom_id": id, "result": outcome(job.results.get(id))} for id in job.requests]
    }


def gemini_results(job):
    def outcome(result):
        if isinstance(result, Fail):
            return {"error": {"code": GRPC_CODES[result.status], "message": result.message}}
        return {"response": result}

    return {"out": [{"key": id, **outcome(result)} for id, result in job.results.items()]}


RESULTS = {"openai": openai_results, "anthropic": anthropic_results, "gemini": gemini_results}
H = BatchHandler
ROUTES = [
    (r"POST /v1/files", "upload", H.openai_upload),
    (r"GET /v1/files", "list", H.openai_files),
    (r"GET /v1/files/(\w+)/content", "download", H.download),
    (r"DELETE /(?:v1|gemini)/files/(\w+)", "delete", H.delete_file),
    (r"POST /v1/batches", "create", H.openai_create),
    (r"GET /v1/batches", "list", H.openai_list),
    (r"GET /v1/batches/(\w+)", "poll", lambda h, id: as_openai_job(h.job(id))),
    (r"POST /v1/messages/batches", "create", H.anthropic_create),
    (r"GET /v1/messages/batches", "list", H.anthropic_list),
    (r"GET /v1/messages/batches/(\w+)", "poll", lambda h, id: h.as_anthropic_job(h.job(id))),
    (r"GET /v1/messages/batches/(\w+)/results", "download", lambda h, id: h.download(f"{id}out")),
    (r"DELETE /(?:v1/messages|gemini)/batches/(\w+)", "delete", H.delete_job),
    (r"POST /upload/gemini/files", "begin", H.gemini_begin_upload),
    (r"POST /batch-bytes/(.+)", "upload", H.gemini_upload),
    (r"GET /gemini/files", "list", H.gemini_files),
    (r"POST /gemini/models/(.+):batchGenerateContent", "create", H.gemini_create),
    (r"GET /gemini/batches", "list", H.gemini_list),
    (r"GET /gemini/batches/(\w+)", "poll", lambda h, id: as_gemini_job(h.job(id))),
    (r"GET /gemini/files/(\w+):download", "redirect", H.gemini_redirect),
    (r"GET /download/gemini/files/(\w+):download", "download", H.download),
]


def last_part(seen):
    turn = (seen.body.get("contents") or seen.body.get("messages") or seen.body["input"])[0]
    return (turn.get("parts") or turn["content"])[-1]["text"]


class PromptCache:
    """A `behave` that counts tokens and cache hits by the vendors' published rules.

    Every frame counts as one of 512x288. An entry can be read only once the request that wrote it
    has been served. With `in_batches=False`, batches get no hits.
    """

    FRAME_TOKENS = {"openai": 173, "anthropic": 209, "gemini": 1120}  # noqa: RUF012
    LEAST = {"openai": 1024, "anthropic": 1024, "gemini": 4096}  # noqa: RUF012

    def __init__(self, behave, seconds=0.0, in_batches=True):
        self._behave, self._seconds, self._in_batches = behave, seconds, in_batches
        self._entries = set()

    def count(self, seen):
        return len(seen.text) // 4 + self.FRAME_TOKENS[seen.service] * len(seen.images)

    def uncached(self, seen):
        return replace(self._behave(seen), input_tokens=self.count(seen))

    def __call__(self, seen):
        total, body = self.count(seen), json.dumps(seen.body)
        shared = total - len(last_part(seen)) // 4 if seen.images else 0
        entry, paid_write = (seen.model, *seen.images), True
        if seen.service == "gemini" or re.match(r"gpt-5\.[1-5]", seen.model):
            paid_write = False
        elif seen.service == "openai" and "prompt_cache_options" not in seen.body:
            entry, shared = (*entry, seen.text), total  # Through the end of the message.
        elif "prompt_cache_breakpoint" not in body and "cache_control" not in body:
            shared = 0
        shared *= shared >= self.LEAST[seen.service]
        hit = hash(entry) in self._entries and (self._in_batches or "batch" not in seen.headers)
        time.sleep(self._seconds)
        self._entries.update([hash(entry)] if shared else [])
        return replace(
            self._behave(seen),
            input_tokens=total,
            cached_tokens=shared * hit,
            cache_write_tokens=shared * (paid_write and not hit),
        )
