import json
import os
import re
import subprocess
import sys
import threading

import numpy as np
import pytest
from werkzeug.serving import make_server

import videoaesbench as work
from videoaesbench.api.review import SCORING
from videoaesbench.review.app import Page, make_app
from videoaesbench.review.guard import Guard
from videoaesbench.review.opening import open_review
from videoaesbench.review.target import Target
from videoaesbench.runs.config import SetOptions
from videoaesbench.video.encode import write_video

OPTIONS = ["Red", "Green", "Blue", "<img src=x onerror=alert(1)>"]
ROWS = [
    {"type": "single_choice", "question": "Which colour?", "options": OPTIONS, "answer": "A"},
    {"type": "multiple_choice", "question": "Which two?", "options": OPTIONS, "answer": ["A", "C"]},
    {"type": "true_false", "question": "The first is redder.", "answer": True},
    {"type": "open_ended", "question": "Describe the mood.", "answer": "Secretly calm."},
    {"type": "open_ended", "question": "Describe the light.", "answer": "Secretly soft."},
]
REPLIES = {"secret-3": "It is <b>calm</b>.", "secret-4": "It is harsh."}


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write_set(tmp_path):
    """Every name and field that could give a key away has "secret" in it."""
    for name, colour in (("red", (200, 30, 30)), ("blue", (30, 30, 200))):
        picture = np.full((48, 64, 3), colour, dtype=np.uint8)
        write_video(tmp_path / "set" / f"secret-{name}.mp4", [picture] * 20, 10)

    def write(name, **extra):
        pair = ["secret-red.mp4", "secret-blue.mp4"]
        rows = [
            {"id": f"secret-{at}", "video": pair if at == 2 else pair[0], **row, **extra}
            for at, row in enumerate(ROWS)
        ]
        path = tmp_path / "set" / name
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    return write


@pytest.fixture
def questions(write_set):
    return write_set("quiz.jsonl", edit="secret")


@pytest.fixture
def drafts(write_set):
    flags = ["secret flag"]
    return write_set("drafts.jsonl", labelled_by="model", draft="local:writer", flags=flags)


@pytest.fixture
def clips(tmp_path):
    """Five videos in two groups, from dark to bright."""
    for number in range(5):
        picture = np.full((48, 64, 3), 40 * number + 20, dtype=np.uint8)
        path = tmp_path / "clips" / f"secret-{'ab'[number % 2]}" / f"secret-{number // 2}.mp4"
        write_video(path, [picture] * 10, 10)
    return tmp_path / "clips"


@pytest.fixture
def make_run(questions, tmp_path):
    def make(replies=REPLIES, **options):
        closed = {"secret-0": "A", "secret-1": "A, B", "secret-2": "True"}
        out = tmp_path / "hidden-run"
        return work.score(questions, closed | replies, out=out, name="hidden-model", **options)

    return make


class Client:
    """The page's requests, with no browser and no socket."""

    def __init__(self, target, mode=None, name=None, out=None, reviews=None, **options):
        review = open_review(
            Target(str(target), mode, reviews, SetOptions.of(options)), SCORING, name, out
        )
        self.told = []
        self.guard = Guard("a review")
        self.page = Page(review, review.load(), self.guard, self.told.append)
        self.app = make_app(self.page, self.guard, self.told.append)
        self.http = self.app.test_client()

    def post(self, view, status=200, **body):
        headers = {"Authorization": f"Bearer {self.guard.token}"}
        response = self.http.post(f"/api/{view}", json=body, headers=headers)
        assert response.status_code == status, response.text
        return response.json

    def card(self, name, place):
        return self.post("card", name=name, place=place)

    def decide(self, name, card, action, value=None, status=200):
        card = self.card(name, card) if isinstance(card, int) else card
        sent = {"card": card["card"], "seen": card["seen"], "action": action, "value": value}
        return self.post("decide", status, name=name, **sent)


@pytest.fixture
def client():
    return Client


@pytest.fixture
def host():
    """Serves a review from this process, which is quicker. The client gains its `url`."""
    servers = []

    def start(target, **options):
        client = Client(target, **options)
        servers.append(make_server("127.0.0.1", 0, client.app, threaded=True))
        threading.Thread(target=servers[-1].serve_forever, args=[0.02], daemon=True).start()
        client.url = f"http://127.0.0.1:{servers[-1].port}/?token={client.guard.token}"
        return client

    yield start
    for server in servers:
        server.shutdown()


class Server:
    """The real command, on a port of its own."""

    def __init__(self, *words, port=0):
        command = [sys.executable, "-m", "videoaesbench", "review", *map(str, words)]
        command += ["--no-browser", "--port", str(port)]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        said = ""
        while not (link := re.search(r"http://127\.0\.0\.1:(\d+)/\S+", said)):
            line = self.process.stderr.readline()
            assert line, said
            said += line
        self.url, self.port = link[0], int(link[1])

    def stop(self):
        self.process.terminate()
        said = self.process.communicate()[1]
        assert self.process.returncode == 0 or os.name == "nt", said
        return said

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def serve():
    servers = []

    def start(*words, **options):
        servers.append(Server(*words, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()
        server.process.stderr.close()
