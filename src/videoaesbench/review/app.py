"""The page's requests. Paths and causes go to the terminal: they can name a model, or a key."""

import mimetypes
import threading
from collections.abc import Callable
from concurrent.futures import wait
from functools import partial
from pathlib import Path

from flask import Flask, Response, abort, request, send_file
from pydantic import BaseModel, ValidationError
from werkzeug.exceptions import HTTPException

from videoaesbench.errors import InputError
from videoaesbench.review.decisions import clean_name
from videoaesbench.review.guard import HEADERS, Guard, is_from_here
from videoaesbench.review.playable import Copies, plays_as_it_is
from videoaesbench.review.queue import Refused, Review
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
    def __init__(self, review: Review, guard: Guard, tell: Callable[[str], None]) -> None:
        self._review, self._queue, self._guard, self._tell = review, review.queue, guard, tell
        self._places = {guard.seal("card", e.item): at for at, e in enumerate(self._queue.entries)}
        names = {name for entry in self._queue.entries for name in entry.videos}
        self._videos = {guard.seal("video", name): name for name in names}
        self._ready: dict[str, Path] = {}
        self._deciding, self._updating = threading.Lock(), threading.Lock()
        self.copies = Copies()

    def start(self) -> Json:
        return {"mode": self._queue.mode, "name": self._review.name, "pass": self._guard.tab_pass}

    def progress(self) -> Json:
        name = self._reviewer(_Asking.model_validate(request.json).name)
        with self._deciding:
            self._queue.reviews.refresh()
            done = [self._queue.done(place, name) for place in self._places.values()]
        return {"name": name, "done": done}

    def card(self) -> Json:
        asking = _Asking.model_validate(request.json)
        if not 0 <= asking.place < len(self._places):
            abort(409, "The questions have changed.")
        with self._deciding:
            self._queue.reviews.refresh()
            return self._card(asking.place, self._reviewer(asking.name))

    def decide(self) -> Json:
        sent = _Deciding.model_validate(request.json)
        name, place = self._reviewer(sent.name), self._places.get(sent.card)
        with self._deciding:
            self._queue.reviews.refresh()
            if place is None or sent.seen != self._card(place, name)["seen"]:
                abort(409, "This card changed while you had it open. Here is how it stands now.")
            self._queue.decide(place, name, sent.action, sent.value)
            return self._card(place, name)

    def update(self) -> Json:
        with self._updating:
            try:
                self._review.update()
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

    def _reviewer(self, typed: str) -> str:
        try:
            name = clean_name(typed)
        except InputError as error:
            raise Refused(str(error)) from None
        if self._review.name not in (None, name):
            abort(403, "The review was started again under another name. Reload the page.")
        return name

    def _card(self, place: int, name: str) -> Json:
        seal, card = self._guard.seal, self._queue.card(place, name)
        here, *following = self._queue.entries[place : place + 2]
        return vars(card) | {
            "place": place,
            "of": len(self._places),
            "card": seal("card", here.item),
            "seen": seal("version", self._queue.version(place, name)),
            "done": self._queue.done(place, name),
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
