"""The ordinary executor: decode a little ahead, and send each call as soon as it can go."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from itertools import groupby, islice

from videoaesbench.models.base import Request
from videoaesbench.runs.calls import Call, Failure, Outcome, digest, with_media
from videoaesbench.runs.progress import Progress
from videoaesbench.runs.sender import Sender, Ticket
from videoaesbench.runs.views import View
from videoaesbench.runs.workers import Parts, Workers
from videoaesbench.video.frame import VideoError

Keyed = tuple[str, Call]


def cache_key(calls: Sequence[Keyed]) -> str | None:
    """For the calls on one view. A lone call would pay for a write that nothing reads."""
    view = calls[0][1].view
    return digest([clip.digest for clip in view.clips]) if view and len(calls) > 1 else None


class LiveExecutor:
    def __init__(
        self, sender: Sender, workers: Callable[[], Workers], progress: Progress, caches: bool
    ) -> None:
        self._sender, self._open_workers, self._progress = sender, workers, progress
        self._caches = caches
        self._settled: deque[tuple[str, Outcome]] = deque()
        self._loading = 0

    def run(self, calls: Iterable[Keyed]) -> Iterator[tuple[str, Outcome]]:
        """Calls on one view should come together. They are drawn only as they are needed."""
        sender, groups = self._sender, groupby(calls, lambda keyed: keyed[1].view)
        workers = self._use_workers()
        # The first video decodes while an SDK or a model loads. More would take that load's core.
        more = self._load(workers, groups)
        workers.start()
        try:
            while more or self._loading or sender.busy:
                sender.advance()
                while more and self._wants_more(workers):
                    more = self._load(workers, groups)
                    sender.advance()
                while self._settled:
                    yield self._settled.popleft()
                if self._loading or sender.busy:
                    sender.wait()
            yield from self._settled
            self._settled.clear()
        except KeyboardInterrupt:
            sender.events.drain()  # Keep the replies that have already arrived.
            raise

    def check(self, requests: Iterable[tuple[Request, View | None]]) -> list[Outcome]:
        """Send requests that test the server, one after another. No reply is stored."""
        outcomes: list[Outcome] = []
        workers = self._use_workers()
        workers.start()
        for request, view in requests:
            try:
                media = workers.load(view).result() if view else ()
            except VideoError as error:
                outcomes.append(Failure(str(error), of_video=True))
                continue
            outcomes.append(self._sender.ask_alone(with_media(request, media), view))
        return outcomes

    def ask(self, keyed: Keyed, request: Request) -> Outcome:
        """Send one call, whose request has its media already."""
        outcomes: list[Outcome] = []
        self._use_workers().start()
        self._sender.ready.append(Ticket(request, outcomes.append, keyed[1].view, keyed))
        self._sender.advance()
        while self._sender.busy:
            self._sender.wait()
            self._sender.advance()
        return outcomes[0]

    def _use_workers(self) -> Workers:
        workers = self._open_workers()
        self._sender.use(workers)
        return workers

    def _wants_more(self, workers: Workers) -> bool:
        # This bounds memory: frames are held only for these views and for the calls in flight.
        if self._sender.halted:
            return True
        ready = groupby(self._sender.ready, lambda ticket: id(ticket.view or ticket))
        return self._loading + len(list(islice(ready, workers.ahead))) < workers.ahead

    def _load(
        self, workers: Workers, groups: Iterator[tuple[View | None, Iterable[Keyed]]]
    ) -> bool:
        """Begin the next view, and say whether there was one."""
        view, members = next(groups, (None, ()))
        calls = list(members)
        if view is None or self._sender.halted:
            self._sender.ready.extend(self._ticket(each, None, ()) for each in calls)
        else:
            self._loading += 1
            self._sender.events.when_done(workers.load(view), partial(self._loaded, view, calls))
        return bool(calls)

    def _loaded(self, view: View, calls: list[Keyed], loading: Future[Parts]) -> None:
        self._loading -= 1
        try:
            media = loading.result()
        except VideoError as error:
            self._progress.note(str(error))
            self._settled.extend((key, Failure(str(error), of_video=True)) for key, _ in calls)
            return
        shared = cache_key(calls)
        first, *rest = (self._ticket(each, view, media, shared) for each in calls)
        if self._caches:  # A cache can be read only after the call that fills it was served.
            first.settle, rest = partial(self._then, first.settle, rest), []
        self._sender.ready.extend([first, *rest])

    def _then(self, settle: Callable[[Outcome], None], rest: list[Ticket], first: Outcome) -> None:
        settle(first)
        self._sender.ready.extendleft(reversed(rest))

    def _ticket(
        self, keyed: Keyed, view: View | None, media: Parts, cache_key: str | None = None
    ) -> Ticket:
        key, call = keyed
        request = with_media(replace(call.request, cache_key=cache_key), media)
        return Ticket(request, lambda outcome: self._settled.append((key, outcome)), view, keyed)
