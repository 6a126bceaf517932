"""Rating a folder of videos from 1 to 5, blind to their names, their groups and other people."""

from collections.abc import Iterator
from dataclasses import dataclass

from videoaesbench.questions.ratings.criteria import LEVELS
from videoaesbench.review.decisions import RATINGS, Reviews, fingerprint
from videoaesbench.review.queue import Card, Queue, QueueEntry, Refused
from videoaesbench.review.target import Target


@dataclass(frozen=True)
class RatingCard(Card):
    rating: object
    levels: tuple[str, ...] = LEVELS


class RatingQueue(Queue):
    mode = "rate"

    def __init__(self, target: Target, reviews: Reviews) -> None:
        clips, left_out = target.open_videos()
        everything = [
            QueueEntry(name, fingerprint(clip.digest), (name,)) for name, clip in clips.items()
        ]
        # Sorting by content mixes the groups, alike for everyone. Copies of a video share a card.
        shuffled = sorted({entry.item: entry for entry in everything}.items())
        shown = [entry for _, entry in shuffled[: target.options.limit]]
        super().__init__(reviews, everything, shown, lambda name: clips[name].path, left_out)

    def card(self, entry: QueueEntry, reviewer: str) -> RatingCard:
        return RatingCard(self.own_value(entry, reviewer))

    def decide(self, entry: QueueEntry, reviewer: str, action: str, value: object) -> None:
        if action != "rate" or type(value) is not int or value not in RATINGS:
            raise Refused("A rating is from 1 to 5.")
        self.save(entry, reviewer, "rate", value)

    def ratings(self) -> Iterator[tuple[str, object, str]]:
        """Each video's path in the folder, with each person's latest rating and their name."""
        for entry in self.everything:
            for person, decision in sorted(self.reviews.latest(self.mode, entry.item).items()):
                yield entry.id, decision.value, person
