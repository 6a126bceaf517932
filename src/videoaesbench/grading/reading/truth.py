"""Finding the places where a reply says True or False."""

import re
from collections.abc import Sequence

from videoaesbench.grading.reading.letters import find_options
from videoaesbench.grading.reading.markup import CLOSED
from videoaesbench.grading.reading.mention import Mention
from videoaesbench.questions.question import LETTERS

# True/False is read as a single choice between these two letters.
TRUE, FALSE = "A", "B"

_TRUE_WORDS = ["true", "yes", "yeah", "yep", "correct", "accurate", "t", "y", "√", "✓"]
_TRUE_WORDS += ["正确", "对", "是", "真", "成立", "属实", "没错"]
_STOP = rf"\ ?(?:[.,;:!?()\]/|\n。、{CLOSED}✓✔✅✗❌]|-\ |$|or\b)"
_TRUTH = re.compile(
    rf"""(?ix) (?: (?<![a-z]) (?: [(\[]?[AB][)\].:,]{{1,2}}\ ? | (?-i:[AB])\ \(? ) )?  # "(B) No".
    (?P<not> (?: \bnot | (?<=\bis)n't )\ (?:(?:entirely|quite|really|completely|exactly)\ )?
        | 并?不是? | 并非 )?
    (?P<word> (?<![a-z-])
          (?: true|false|untrue|yes|yeah|yep|no|nope|(?:in)?(?:correct|accurate)|wrong ) (?![a-z-])
        | (?: ^ | (?<=answer:\ ) | (?<=answer\ is\ ) ) [tfyn√✓×✗] (?=\.?$)
        | (?<![针面绝相反但于还总可只而也就案])
          (?: 正确|没错|对|是|真|成立|属实|错误|错|否|假|^不(?=,) )
          (?=的?(?!:)(?:{_STOP}|还是|或)) ) 的?"""
)
_ENDS = re.compile(
    rf"(?ix){_STOP}|\ (?:because|since|as|and\ no\b(?!\ )|is\ the)\b|[\u4e00-\u9fff]"
)
# What may follow "true", where a noun would make it "true colours" and "for" would qualify it.
_TRUE_GOES_ON = re.compile(
    r"""(?ix) \ (?: and|but|given|based|due|here|is|according|the|this|it|there|overall|true|false
    | (?:for|in|of)\ (?:general|(?:this|the)\ (?:video|clip|case|footage|scene|shot)) )\b(?!-)"""
)
_YES_GOES_ON = re.compile(r"(?i) (?:it|the|this|there)\b")
# The "No" of "No, I can't see the video" is about the model.
_OF_ITSELF = re.compile(
    r"(?i)(?:[,.!]| -)? I(?: can(?:not|'t)?|(?: am|'m) (?:un|not )?able to"
    r"| do(?:n't| not)| have|'ve)?"
    r" (?:help|know|tell(?! that)|determine|answer|access|understand"
    r"|(?:see|view|watch|review|receive|look|analy[sz]|examin|check)\w* (?:\w+ ){0,3}"
    r"(?:video|clip|frames|images|it|them)(?! \w))"
    r"|[,.!]? I can[.!]"
    r"|[,.!]? the (?:video|clip|frames|images) (?:is|are) (?:visible|available|attached)\b"
)
_GIVEN = re.compile(r"(?i)answer(?: is:?|:) \Z")
_IT_IS_SO_THAT = re.compile(r"(?i)It(?: is|'s)(?: not|n't)? (?:true|false) (?:to say|that)\b")
_YET = re.compile(r"(?i)\b(?:but|however|yet|although|though)\b")
# "Correct" is a verdict of the statement, but not of "the exposure".
_OF_THE_STATEMENT = re.compile(
    r"(?i)(?:^|[^\w ]|\n|\b(?:it|this|that|statement|claim|assertion|description|answer)"
    r"(?: is|'s| seems)(?: \w+ly)?) ?\Z"
)
_HALF = re.compile(r"(?i)(?:partly|partially|half|somewhat|necessarily|always|部分|完全) ?\Z")


def find_truths(text: str) -> list[Mention]:
    mentions = []
    for match in _TRUTH.finditer(text):
        before = text[max(match.start() - 40, 0) : match.start()]
        if _is_verdict(match, before, text):
            affirms = (match["word"].lower() in _TRUE_WORDS) != bool(match["not"])
            flaw = "hedge" if _HALF.search(before) else None
            mentions.append(Mention(*match.span(), TRUE if affirms else FALSE, flaw=flaw))
    return mentions


def find_lettered_truths(text: str, options: Sequence[str]) -> list[Mention]:
    """As `find_truths`, where the model was shown options such as "A. Yes" and "B. No"."""
    meanings = [find_truths(option) for option in options]
    if not all(meanings):
        return find_truths(text)
    to_truth = {ord(key): found[0].letters for key, found in zip(LETTERS, meanings, strict=False)}
    mentions = [mention for mention in find_options(text, options) if mention.lettered]
    taken: set[int] = set()
    for mention in mentions:
        mention.letters = mention.letters.translate(to_truth)
        taken.update(range(mention.start, mention.end))
    mentions += [
        word for word in find_truths(text) if taken.isdisjoint(range(word.start, word.end))
    ]
    return sorted(mentions, key=lambda mention: mention.start)


def _is_verdict(match: re.Match[str], before: str, text: str) -> bool:
    word, end = match["word"].lower(), match.end()
    ends = not word.isascii() or bool(_ENDS.match(text, end))
    if word in ("true", "false", "untrue"):
        if end < 25 and _IT_IS_SO_THAT.match(text):
            return not _YET.search(text)
        return ends or bool(_TRUE_GOES_ON.match(text, end) or _GIVEN.search(before))
    if word.endswith(("correct", "accurate", "wrong")):
        return ends and bool(_OF_THE_STATEMENT.search(before))
    return (ends or bool(_YES_GOES_ON.match(text, end))) and not _OF_ITSELF.match(text, end)
