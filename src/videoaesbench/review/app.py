"""The page's requests. Paths and causes go to the terminal: they can name a model, or a key."""

import mimetypes
import threading
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from functools import partial
from pathlib import Path

from flask import Flask, Response, abort, request, send_file
from pydantic import BaseModel, ValidationError
from werkzeug.exceptions import HTTPException

from videoaesbench.errors import InputError
from videoaesbench.review.decisions import clean_name, identity
from videoaesbench.review.guard import HEADERS, Guard, is_from_here
from videoaesbench.review.playable import Copies, plays_as_it_is
from videoaesbench.review.queue import Queue, Refused, Review
from videoaesbench.video.frame import VideoError

TROUBLE = (InputError, VideoError, OSError)

Json = dict[str, object]


class _Asking(BaseModel):
    name: str
    place: int = 0


class _Deciding(BaseModel):
    name: str
    card: str
    seen: str
    action: str
    value: object = None


class _Watching(BaseModel):
    video: str
    as_copy: bool = False


class Page:
    def __init__(
        self, review: Review, queue: Queue, guard: Guard, tell: Callable[[str], None]
    ) -> None:
        self._review, self._guard, self._tell = review, guard, tell
        self._videos: dict[str, str] = {}
        self._ready: dict[str, Path] = {}
        self._deciding, self._updating = threading.Lock(), threading.Lock()
        self._loaded_at: int | None = None
        self.copies = Copies()
        self._use(queue)

    def start(self) -> Json:
        return {"mode": self._queue.mode, "name": self._review.name, "pass": self._guard.tab_pass}

    def progress(self) -> Json:
        """What is done, of the cards as they are now: nobody is thanked while one is left."""
        typed = _Asking.model_validate(request.json).name
        with self._deciding:
            current = self._refresh(thorough=True)
            name = self._reviewer(typed)
            done = [self._queue.done(entry, name) for entry in self._queue.entries]
            return {"name": name, "cards": list(self._places), "done": done, "current": current}

    def card(self) -> Json:
        asking = _Asking.model_validate(request.json)
        with self._deciding:
            self._refresh()
            if not 0 <= asking.place < len(self._places):
                abort(409, "The questions have changed.")
            return self._card(asking.place, self._reviewer(asking.name))

    def decide(self) -> Json:
        sent = _Deciding.model_validate(request.json)
        with self._deciding:
            self._refresh()
            name, place = self._reviewer(sent.name), self._places.get(sent.card)
            if place is None or sent.seen != self._card(place, name)["seen"]:
                abort(409, "This card changed while you had it open. Here is how it stands now.")
            self._queue.decide(self._queue.entries[place], name, sent.action, sent.value)
            return self._card(place, name)

    def update(self) -> Json:
        with self._updating:
            try:
                for line in self._review.update():
                    self._tell(line)
            except TROUBLE as error:
                self._tell(f"The decisions are saved, but the results wait: {error}")
                return {"updated": False}
        return {"updated": True}

    def prepare(self) -> Json:
        """The address of a video, or None while its copy is being made."""
        sent = _Watching.model_validate(request.json)
        name = self._videos.get(sent.video) or abort(404)
        try:
            path = self._queue.locate(name)
            if sent.as_copy or not plays_as_it_is(path):
                copy = self.copies.of(path)
                if not wait([copy], timeout=0.25).done:
                    return {"url": None}
                path = copy.result()
        except TROUBLE as error:
            self._tell(f"Can't play a video: {error}")
            raise Refused("This video can't be played. The terminal says why.") from None
        address = self._guard.seal("file", str(path))
        self._ready[address] = path.absolute()
        return {"url": f"/video/{address}"}

    def video(self, address: str) -> Response:
        path = self._ready.get(address) or abort(404)
        return send_file(path, "video/mp4", download_name="video.mp4", etag=False)

    def _use(self, queue: Queue) -> None:
        seal, self._queue = self._guard.seal, queue
        self._places = {seal("card", entry.item): at for at, entry in enumerate(queue.entries)}
        self._videos |= {seal("video", name): name for e in queue.entries for name in e.videos}
        for note in queue.notes():
            self._tell(note)

    def _refresh(self, thorough: bool = False) -> bool:
        """Take in what has changed on disk. False where the cards can't be read just now."""
        self._queue.reviews.refresh()
        changed_at = None
        with suppress(OSError):  # A set from the Hub has no file to watch.
            changed_at = self._review.source.stat().st_mtime_ns
        if thorough or changed_at != self._loaded_at:
            self._loaded_at = changed_at
            try:
                self._use(self._review.load())
            except TROUBLE as error:
                self._tell(f"The page goes on with the cards that it had: {error}")
                return False
        return True

    def _reviewer(self, typed: str) -> str:
        try:
            name = clean_name(typed)
        except InputError as error:
            raise Refused(str(error)) from None
        if identity(self._review.name or name) != identity(name):
            abort(403, "The review was started again under another name. Reload the page.")
        return self._queue.reviews.spelling(name)

    def _card(self, place: int, name: str) -> Json:
        seal, queue = self._guard.seal, self._queue
        here, *following = queue.entries[place : place + 2]
        return vars(queue.card(here, name)) | {
            "place": place,
            "of": len(self._places),
            "card": seal("card", here.item),
            "seen": seal("version", queue.version(here, name)),
            "done": queue.done(here, name),
            "videos": [seal("video", video) for video in here.videos],
            "next_videos": [seal("video", video) for q in following for video in q.videos],
        }


def make_app(page: Page, guard: Guard, tell: Callable[[str], None]) -> Flask:
    for suffix, kind in ((".js", "text/javascript"), (".css", "text/css")):
        mimetypes.add_type(kind, suffix)  # Windows' registry often has these wrong.
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = 2**20
    app.add_url_rule("/", "index", lambda: app.send_static_file("index.html"))
    app.add_url_rule("/video/<address>", view_func=page.video)
    for view in (page.start, page.progress, page.card, page.decide, page.update, page.prepare):
        app.add_url_rule(f"/api/{view.__name__}", view_func=view, methods=["POST"])

    @app.before_request
    def keep_out() -> None:
        if not is_from_here(request):
            abort(403, "Only the review page may ask this.")
        if request.path.startswith("/api/") and not guard.admits(request):
            abort(403, "Open the link that `videoaesbench review` printed.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    for kind_of_error in (HTTPException, Refused, ValidationError, *TROUBLE):
        app.register_error_handler(kind_of_error, partial(_explain, tell))
    return app


def _explain(tell: Callable[[str], None], error: Exception) -> tuple[Json, int]:
    if isinstance(error, HTTPException):
        return {"error": error.description}, error.code or 500
    if isinstance(error, Refused):
        return {"error": str(error)}, 422
    if isinstance(error, ValidationError):
        return {"error": "The request is malformed."}, 400
    tell(f"Error: {error}")
    return {"error": "The decisions can't be read or saved. The terminal says why."}, 503
