"""Turning Markdown, LaTeX, tags and JSON into plain text."""

import re
import unicodedata

# One character each stands for the markup that announces an answer, and for a tag's end.
TAG, BOX, JSON, CLOSED = "\x01", "\x02", "\x03", "\x04"

_FIELD = re.compile(
    r"""(?ix) ["'] (?: (?:final|correct|best|selected|chosen|predicted|my) [_ ]? )?
    (?P<name> answers? | choices? | option | (?<=[_ ])options | letters? | prediction | 答案 )
    (?:_letters?)? ["'] \s*+ : \s*+
    (?P<value> "[^"\n]{0,2000}+" | '[^'\n]{0,2000}+' | \[[^][]{0,2000}+\] | \w++ )"""
)
_ANSWER_TAG = r"(?:(?:final[_ ]?)?(?:answers?|choice|solution|conclusion)|final)"
_STEPS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\x1b\[[\d;]{0,20}m|[\x00-\x02\x04-\x08\u200b-\u200f\ufe0f\ufeff]", ""),
        (r"\r\n?|<br ?/?>|</(?:p|li)>", "\n"),
        (r"(?i)<(output|result|response|prediction)>(\s*+\w{1,5}\s*+)</\1>", r"<final>\2</final>"),
        (rf"(?i)<{_ANSWER_TAG}>|\[answer\]", f"\n{TAG}"),
        (rf"(?i)</{_ANSWER_TAG}>|\[/answer\]|<\|end_of_box\|>", f"{CLOSED}\n"),
        (r"\\(?:boxed|fbox)\b|<\|begin_of_box\|>", f" {BOX}"),
        (r"\[\[(?=[\w, ]{1,20}\]\])", f" {BOX}["),
        (r"<([A-Z])>", r"(\1)"),
        (r"<\|[^<>\n]{1,30}\|>|</?(?:[a-z][a-z_]{0,20}|[A-Z_]{6,20})>|```[a-z]{0,10}$", " "),
        (r"~~[^~\n]{1,200}~~", ""),  # Struck out.
        (r"\\[dt]?frac ?\{([^{}]{1,40})\} ?\{([^{}]{1,40})\}", r"\1/\2"),
        (r"\^ ?\{?\\circ\}?|\*?\\degree|(?<=\d) degrees?\b", "°"),
        (r"\\sqrt", "√"),
        (r"\\pi\b", "π"),
        (r"\\(?:text[a-z]{0,2}|math[a-z]{2,3}|left|right|q?quad)\b|\\[][(),;! ]", " "),
        (r"\\n(?![a-z])", "\n"),
        (r"\\", " "),
        (r"(?m)^[ \t]*+[*•·+–—] ", "- "),
        (r"(?m)^[ \t]*+[#>]++|[*`$\"“”「」『』]|(?<!\w)_++|(?<!_)_++(?!\w)", ""),
        (r"[‘’]", "'"),
        (r"(?<![A-Za-z])'|'(?![A-Za-z])", ""),
        (r"[【〔]", "["),
        (r"[】〕]", "]"),
        (r"\{", " "),
        (r"\}", ""),
        (r"[–—]|--++|[-=]>|[→⇒]| rightarrow", " - "),
        (r"[^\S\n]++", " "),
        (r" ?\n\s*+", "\n"),
    ]
]
_DOTTED_LETTERS = re.compile(r"[A-Z](?:\.[A-Z])++\.?")
_A_FOR_ANSWER = re.compile(r"(?m)^A: (?=[A-Z](?:[.,)]|$))")  # As in "Q: ... A: B".
# Reasoning that leaks runs into the answer with no space: "from the left.C".
_GLUED = re.compile(r"(?<=[a-z)\d]{2}[.!?])(?=(?:[A-Z](?:, ?[A-Z])*|True|False)\.?\Z)")
_ABOUT_THE_ANSWER = re.compile(r"answer|Answer|ANSWER|boxed|_box|答案")
GAP = "\n¶\n"  # Stands for what was left out of a very long reply.
# A model that doesn't stop goes on to invent the next turn or the next question.
_NEXT_TURN = re.compile(r"\n(?:Human|User|USER|Question|Q|Hint|问题):")


def plain(text: str) -> str:
    """The text with single spaces, no empty lines, and no markup but the characters above."""
    # In pieces, because normalising a long run of combining marks takes quadratic time.
    pieces = (text[start : start + 500] for start in range(0, len(text), 500))
    text = "".join(unicodedata.normalize("NFKC", piece) for piece in pieces)
    for pattern, replacement in _STEPS:
        text = pattern.sub(replacement, text)
    return text.strip()


def plain_reply(reply: str) -> str:
    text = plain(_without_json(_abridged(_without_loops(reply)).replace(JSON, "")))
    if _DOTTED_LETTERS.fullmatch(text):
        return text.replace(".", " ")
    return _GLUED.sub("\n", _A_FOR_ANSWER.sub("", text))


def first_turn(text: str) -> str:
    return _NEXT_TURN.split(text, maxsplit=1)[0]


def _without_loops(reply: str, size: int = 1000) -> str:
    """Drop whole turns of a long loop. What is left of it says the same, and is quick to read."""
    kept = []
    start = 0
    while start < len(reply):
        sample = reply[start : start + 2 * size]
        period = reply.find(sample, start + 1, start + 3 * size) - start
        if period > 0:
            start += size - size % period
        else:
            kept.append(sample[:size])
            start += size
    return "".join(kept)


def _abridged(reply: str, end: int = 6000) -> str:
    """Of a very long reply, keep both ends, and the last places between that speak of an answer."""
    if len(reply) < 3 * end:
        return reply
    places = [match.start() for match in _ABOUT_THE_ANSWER.finditer(reply, end, len(reply) - end)]
    middle = (reply[place - 150 : place + 150] for place in places[-10:])
    return GAP.join([reply[:end], *middle, reply[-end:]])


def _without_json(reply: str) -> str:
    """Keep only an object's answer, since its other fields may discuss any option."""
    start, end = reply.find("{"), reply.rfind("}") + 1 or len(reply)
    fields = list(_FIELD.finditer(reply, start, end)) if start >= 0 else []
    if not fields:
        return reply
    answers = [field for field in fields if field["name"].lower().startswith("answer")]
    given = "".join(f"{JSON}{field['value']}.\n" for field in answers or fields[-1:])
    return f"{reply[:start]}\n{given}{reply[end:]}"
