"""What to call a run: its model's own name, and the settings in which the runs differ."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from videoaesbench.models.registry import BUILT_IN

Settings = Mapping[str, object]  # As `matching.flatten` gives them.

_PHRASES = {
    "sampling.frames": "{} frames",
    "sampling.max_side": "{} px",
    "generation.dtype": "{}",
    "judges": "judge {}",
    "judge_rounds": "{} judge rounds",
}


def model_names(specs: Sequence[str]) -> list[str]:
    """Each model's own name, with as much of its spec as it takes to tell it from the others.

    >>> model_names(["anthropic:claude-opus-4-1", "local:a/last", "local:b/last"])
    ['claude-opus-4-1', 'a/last', 'b/last']
    """
    forms = {spec: list(_forms(spec)) for spec in specs}
    uses = Counter(form for own in forms.values() for form in set(own))
    return [next((form for form in forms[spec] if uses[form] == 1), spec) for spec in specs]


def _forms(spec: str) -> Iterator[str]:
    """Ever longer ways to name a model."""
    kind, _, place = spec.partition(":")
    if place and kind in (*BUILT_IN, "predictions"):
        name, _, where = place.partition("@")
        parts = re.split(r"[/\\]", name.rstrip("/\\"))
        yield from filter(None, ("/".join(parts[-depth:]) for depth in range(1, len(parts) + 1)))
        if where:
            yield f"{parts[-1]}@{re.sub(r'^https?://|/v1/?$', '', where)}"
    yield spec


def variations(models: Sequence[str], settings: Sequence[Settings]) -> list[list[str]]:
    """For each run, words for the settings that set it apart, such as "8 frames".

    A setting that most runs share is left unsaid, unless its model was also run without it. A
    judge is named only where it is both rare and one of several for that model.
    """
    phrases = [_phrases(own, settings) for own in settings]
    found: list[list[str]] = [[] for _ in settings]
    for name in dict.fromkeys(name for own in phrases for name in own):
        known = [
            (model, own[name]) for model, own in zip(models, phrases, strict=True) if name in own
        ]
        counts = Counter(phrase for _, phrase in known)
        ways = Counter(model for model, _ in set(known))
        for words, model, own in zip(found, models, phrases, strict=True):
            rare, varied = 2 * counts[own.get(name)] <= len(known), ways[model] > 1
            said = (rare and varied) if name.startswith("judge") else (rare or varied)
            if said and (phrase := own.get(name)):
                words.append(phrase)
    return found


def is_named(setting: str) -> bool:
    """Whether a label gives this setting's value, where it sets a run apart."""
    return setting.startswith((*_PHRASES, "generation.", "judge_generation."))


def setting_words(setting: str) -> str:
    """As the options say it: "frames" for "sampling.frames"."""
    group, _, name = setting.replace("_", " ").rpartition(".")
    return f"{name} prompt" if group == "prompts" else "judge " * ("judge" in group) + name


def _phrases(own: Settings, every: Sequence[Settings]) -> dict[str, str | None]:
    """By setting. None where it is unset, and absent where it has no bearing on this run."""
    names = dict.fromkeys(name for each in every for name in each)
    phrases = {name: _phrase(name, own.get(name)) for name in names if is_named(name)}
    if own.get("native_video"):
        phrases["sampling.frames"] = "whole video"
    elif fps := own.get("sampling.fps"):
        phrases["sampling.frames"] = f"{fps:g} fps"
    if own.get("control") == "blind":
        phrases = {name: text for name, text in phrases.items() if not name.startswith("sampling.")}
    for group, word in (("prompts.", "prompt"), ("prompts.judge", "judge prompt")):
        wordings = list(dict.fromkeys(_wording(each, group) for each in every))
        phrases[word] = f"{word} {wordings.index(_wording(own, group)) + 1}"
    return phrases


def _wording(settings: Settings, group: str) -> str:
    judge = "prompts.judge"
    own = (k for k in settings if k.startswith(group) and (group == judge or k != judge))
    return repr([settings[name] for name in own])


def _phrase(name: str, value: object) -> str | None:
    if name == "judges" and isinstance(value, list):
        return f"judge {' and '.join(model_names(value))}" if value else "no judge"
    if value is None:
        return None
    text = f"{value:g}" if isinstance(value, float) else str(value)
    phrase = _PHRASES[name].format(text) if name in _PHRASES else f"{setting_words(name)} {text}"
    return "1 frame" if phrase == "1 frames" else phrase
