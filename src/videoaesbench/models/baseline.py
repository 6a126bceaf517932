"""The score of pure chance."""

import hashlib
import random

from videoaesbench.errors import InputError
from videoaesbench.models.base import Access, Generation, Model, Reply, Request


class BaselineModel(Model):
    """Picks among the well-formed replies. The same seed and request give the same pick."""

    kind = "baseline"

    def __init__(self, name: str, generation: Generation, access: Access) -> None:
        if name != "random":
            raise InputError(f"there is no baseline:{name}. Use baseline:random.")
        super().__init__(name, Generation(seed=generation.seed), access)

    def ask(self, request: Request) -> Reply:
        if not request.choices:
            return Reply("I can't tell.")
        seed = hashlib.sha256(ascii((self.generation.seed, request.draw, request.text)).encode())
        for frame in request.frames:
            seed.update(frame.jpeg)
        return Reply(random.Random(seed.digest()).choice(request.choices))
