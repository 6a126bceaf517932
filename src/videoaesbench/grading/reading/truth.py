"""Finding the places where a reply says True or False."""

import re

from videoaesbench.grading.reading.markup import CLOSED
from videoaesbench.grading.reading.mentions import Mention

# True/False is read as a single choice between these two letters.
TRUE, FALSE = "A", "B"

_STOP = rf"(?=\ ?(?:[.,;:!?()\]/|\n。、{CLOSED}✓✔✅✗❌]|-\ |$|or\b))"
# Words that may follow a verdict, where a noun would make it "true colours" or "a false sense".
_GOES_ON = (
    r"(?=\ (?:because|since|as|and|but|for|in|given|based|due|here|is|if|when|according"
    r"|the|this|it|there|overall|about|with|regarding)\b(?!-))"
)
_TRUTH = re.compile(
    rf"""(?ix) (?: (?<![a-z]) (?: [(\[]?[AB][)\].:,]{{1,2}}\ ? | (?-i:[AB])\ \(? ) )?
    (?: (?<![a-z-])
        (?P<not> (?:not|isn't)\ (?:(?:entirely|quite|really|completely|exactly)\ )? )?
        (?: (?: (?P<true>true) | false | untrue ) (?:{_STOP}|{_GOES_ON}|(?=[\u4e00-\u9fff]))
          | (?: (?P<correct>correct|accurate) | incorrect | inaccurate | wrong )
            (?:{_STOP}|(?=\ (?:because|since|as)\b))
          | (?: (?P<yes>yes|yeah|yep) | no | nope ) (?:{_STOP}|(?=\ (?:it|the|this|because|is)\b))
          | (?: ^ | (?<=answer:\ ) | (?<=answer\ is\ ) ) (?: (?P<t>[ty]) | [fn] ) (?=\.?$) )
      | (?<![针面绝相反但于还总可只而也就])
        (?: (?P<not_chinese>不|并非)? (?: (?P<chinese>正确|对|是|真|成立|属实) | 错误 | 错 | 否 | 假 )
            的? (?:{_STOP}|(?=还是|或)) (?!:) ) )
    | (?P<unsure> (?:cannot|can't)\ be\ determined | 无法确定 | 无法判断 )"""
)
_HALF = re.compile(r"(?i)(?:partly|partially|half|somewhat|necessarily|always|部分) ?\Z")


def find_truths(text: str) -> list[Mention]:
    return [_mention(match, text) for match in _TRUTH.finditer(text)]


def _mention(match: re.Match[str], text: str) -> Mention:
    start, end = match.span()
    if match["unsure"]:
        return Mention(start, end, "", flaw="none_of_them")
    affirms = any(match[name] for name in ("true", "correct", "yes", "t", "chinese"))
    negated = bool(match["not"] or match["not_chinese"])
    start += 3 if match[0].lower().startswith("isn't") else 0  # Leave the verb in its sentence.
    flaw = "hedge" if _HALF.search(text[max(start - 12, 0) : start]) else None
    return Mention(start, end, TRUE if affirms != negated else FALSE, flaw=flaw)
