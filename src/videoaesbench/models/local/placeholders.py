"""Finding chat templates that move a turn's images ahead of its text, as LLaVA's do."""

import re

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

_TRAINING_TAG = re.compile(r"{%-?\s*(end)?generation\s*-?%}")  # Transformers' own; writes nothing.


def hoisted_placeholder(template: str, kind: str) -> str | None:
    """What the template writes for an "image" or a "video", if it writes it out of order.

    Written into the text instead, the placeholder stays where it is put. None where the order is
    kept already, or where the model expects its media outside the turn.

    >>> hoisted_placeholder(
    ...     "{% for p in messages[0].content if p.type == 'image' %}<img>{% endfor %}"
    ...     "{% for p in messages[0].content %}{{ p.text }}{% endfor %}", "image")
    '<img>'
    """
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    media, text = {"type": kind}, {"type": "text", "text": "§"}
    try:
        compiled = environment.from_string(_TRAINING_TAG.sub("", template))
        without, first, last = (
            compiled.render(messages=[{"role": "user", "content": content}], bos_token="")
            for content in ([text], [media, text], [text, media])
        )
    except (TemplateError, TypeError):  # It needs more than LLaVA's do, so it isn't one of them.
        return None
    start = next((n for n, char in enumerate(without) if first[n : n + 1] != char), 0)
    end = start + len(first) - len(without)
    placeholder = first[start:end]
    in_the_turn = first[end:].lstrip().startswith("§")
    return placeholder if first == last and in_the_turn and placeholder.strip() else None
