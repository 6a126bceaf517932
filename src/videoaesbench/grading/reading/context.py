"""What the words around a mention say about it.

The patterns see lower-case text in which each mention has become one HOLE, so that an option's own
words ("Not in focus") can't pass for the reply's.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from videoaesbench.grading.reading.markup import BOX, CLOSED, JSON, TAG

HOLE = "\x05"
REACH = 160  # Characters looked at on each side. A fixed reach keeps the time linear.


def _pattern(source: str) -> re.Pattern[str]:
    """In these patterns `_` is a space and `@` is a mention."""
    return re.compile(source.replace("_", r"\x20").replace("@", HOLE), re.VERBOSE)


_ADVERB = r"(?:(?:[a-z]+ly|also|therefore|thus|indeed|both|all|still|then|most|just|only)_){0,3}"
_BEST = r"""(?:correct|right|best|final|closest|true|valid|applicable|selected|chosen|my|our|only
    |(?:most_)?(?:appropriate|accurate|suitable|fitting|likely|plausible|reasonable|relevant))"""
_NOUN = r"(?:answer|option|choice|statement|letter|selection|description|response|one|match|fit)"
_IS = rf"(?:is|are|(?:would|should|must|will|has_to|seems_to|appears_to)_{_ADVERB}be|remains)"
_FILLER = rf"""(?:[\s:=,(\[{BOX}-]|\d\.\ |\(are\)|[a-z]+ly\b|(?:that|the|an?|both|option|only|just
    |therefore|thus|then|indeed|still|most|either|as_follows|following|to_be|answer)\b|选项|[是为]|:)*+"""

# Before a mention: "The best answer is", "I would go with", "答案是".
_DECLARES = _pattern(
    rf"""(?: (?: \banswers? | \b{_BEST}_{_NOUN}s? ) (?:\(s\))?
            (?: [^.@\n:,]{{0,90}}?\b{_IS}\b | ,[^.@\n:,]{{1,60}},_{_IS}\b | (?:_letters?|_here)?_?[:=\n-] )
        | (?:^|\n) (?:(?:final_)?answer\b | ans\b[.:] | (?:option|choice|selected|selection|verdict
            |conclusion|result|output|response|prediction|solution|assistant|letter)_?:)
        | \b(?:i|we)(?:'d|'ll|'ve|'m|_would|_will|_have|_am|_must)?_{_ADVERB}
            (?:choose|chose|chosen|select(?:ed)?|pick(?:ed)?|go(?:ing)?_(?:with|for)|answer|say
            |opt_for|lean(?:ing)?_towards?|vote_for|settle_on|stick_with)\b
        | \b(?:change|revise|correct)_my_answer_to
        | (?: \b(?:the|this|that|your)_(?:given_|above_)?(?:statement|claim|assertion)
            (?:\b[^.@\n]{{0,120}}?)?_(?:{_IS}\b|is(?=n?$)) )
        | 答案(?:应该?|就)?[是为:]? | (?:正确|最佳|合适)的?选项(?:应该?)?[是为有:] | 选项[是为]
        | (?<![不别可])(?:选择?|答:) | (?:说法|陈述|描述|判断|表述)[是为:]? )
    {_FILLER} \Z"""
)
_CORRECTS = _pattern(
    rf"""(?: \b(?:actually|wait|correction|sorry|i_meant?|make_that|on_second_thoughts?
        |on_reflection|scratch_that) | 更正 | 不对,? | 应该是 ) [.!]*+
    (?:[\s,:-]|no\b[.!]?|i_think\b|it's|it_{_IS}\b|应该是)*+ {_FILLER} \Z"""
)
_ANNOUNCES = _pattern(rf"(?:\banswer_?(?::|is\b)|[{TAG}{JSON}])\s?[^.\n]*\Z")
_MARKS = _pattern(rf"([{TAG}{BOX}{JSON}]){_FILLER}\Z")
_SUGGESTS = _pattern(
    rf"""(?: \b(?:it's|(?:it|this|that|which)_{_IS}|i_(?:think|believe|guess)|matches|match
        |corresponds?_to|corresponding_to|leaves|leaving|described_(?:by|as)|but) | 即 | 对应 )
    {_FILLER} \Z"""
)
_MARK_RULES = {TAG: "tag", BOX: "box", JSON: "json"}

# After a mention: "is correct", ": incorrect", "is the best answer".
_GOOD = r"(?:correct|true|right|accurate|valid|applicable|appropriate|present|supported|selected)"
_BAD = r"""(?:incorrect|false|wrong|inaccurate|invalid|inappropriate|absent|irrelevant|unlikely
    |unsupported|ruled_out|eliminated|excluded|out|tempting|misleading|a_distractor|less|too)"""
_ASIDE = r"(?:_?\([^()\n]{1,80}\)|,_[^,.\n]{1,60},)?,?"
_CROWNS = _pattern(
    rf"""{_ASIDE}_{_ADVERB}{_IS}_{_ADVERB}(?:the_|my_)?(?:{_BEST}_){{0,2}}
        (?:answers?|(?<!the_)(?<!is_)(?<!are_)(?:option|choice)s?)\b(?!_(?:for|when|if)\b)
    | _?[是为](?:正确|最佳)的?(?:答案|选项)"""
)
_AFFIRMS = _pattern(
    rf"""{_ASIDE}_{_ADVERB}(?: (?:{_IS}|seems?)_{_ADVERB}(?:the_|an?_)?(?:{_GOOD}|{_BEST}|better)\b
        | (?:best_)?(?:fits?|appl(?:y|ies)|holds?)\b | best_(?:describes|captures|matches|reflects)
        | (?:describes|captures|matches)[^.\n]{{0,30}}best | {_GOOD}(?!_[a-z]) )
    | _?(?:都|均|也)?是?(?:正确|对|符合|最)"""
)
_DENIES = _pattern(
    rf"""{_ASIDE}_?{_ADVERB}(?: (?:is|are|do|does|was|would|can|could|will|should)_?{_ADVERB}
            (?:not|n't|'t|never)\b
        | (?:{_IS}|seems?|(?:can|may|might)_be)_{_ADVERB}{_BAD}\b | {_BAD}(?!_[a-z]) | fails?\b )
    | _?(?:都|均|也)?是?(?:错|不)"""
)
_CALLED_WRONG = _pattern(
    r"_(?:is|are|was)(?:_(?:incorrect|wrong)|(?:_not|n't)_(?:correct|right|the_answer))"
)
_NEGATES = _pattern(
    r"""(?: \b(?:not|no|never|neither|nor|without|except|excluding|than|instead_of|unlike|cannot
        |opposed_to|lacks?|lacking|absence|rul(?:e|es|ing)_out|eliminat\w+|exclud\w+|reject\w*
        |incorrect|wrong|least|far_from|none)\b | n't | 不是 | 不选 | 而非 | 排除 | 没有 | 并非 )
    (?:(?!\b(?:but|so|because|thus|therefore|doubt|only)\b|而是)[^,;:()])*+
    (?:(?<=are)\:|(?<=is)\:|(?<=options)\:|(?<=incorrect)\:|(?<=wrong)\:)?_?\(?\Z"""
)
_IMAGINES = _pattern(
    r"""\b(?:if|whether|unless|suppose|assuming|otherwise|e\.g|for_example|such_as|format
        |at_first(?:_glance)?|initially|(?:might|may|could)_(?:think|say|argue|assume))\b
    (?!_i_(?:had|have|must|were)) (?:(?!\b(?:but|however)\b).)*+\Z | 如果 | 假如 | 是否"""
)
_CONDITION = _pattern(r"[^.\n,@]{0,40}?\?|,?_(?:only_)?(?:if|unless)\b(?!_i\b)")
_CONCLUDES = _pattern(
    r"""\b(?:therefore|thus|hence|so|overall|consequently|finally|in_(?:conclusion|summary|short)
    |conclude|conclusion)\b | 所以 | 因此 | 综上 | 故"""
)
_SURVEYS = _pattern(r"\b(?:let's|let_me|let_us|to_(?:find|determine)|each)\b[^.\n]*\n\Z")
_SENTENCE_END = _pattern(r"(?<!e\.g)(?<!i\.e)[.!?](?=\s)|[\n。]")
_LINE_START = _pattern(r"(?:\A|\n)((?:[-|\[(✓✔✅✗✘❌☑☐_]|\d{1,2}[.)]|\[x\])*+)\Z")
_ENDS_CLAUSE = _pattern(
    rf"_?(?:[.,;:!()\]|\n。、{CLOSED}]|-_|\Z|[^\w\s?]|(?:because|since|as|due_to|for)\b|因为)"
)
_ENDS_LINE = _pattern(rf"[ .,;)\]。{CLOSED}]*+(?:\n|\Z)")
_CONTINUES = _pattern(r"(?:[,;]|\band|\balso|\bas_well_as|\bplus|和)_?(?:the_)?\Z")
_ALTERNATIVE = _pattern(
    r"(?:\b(?:or|maybe|perhaps|alternatively|possibly|(?:could|might)_(?:also_)?be)|或者?)[ ,]*+\Z"
)
_NAMED = _pattern(
    r"\b(?:plan|video|clip|frame|shot|scene|camera|point|angle|type|figure|vitamin)_\Z"
)


@dataclass(frozen=True, slots=True)
class Context:
    declares: str | None  # The rule by which the mention is given as the answer.
    announced: bool  # It is somewhere in a sentence that gives the answer.
    verdict: bool | None  # It is called right, or wrong.
    suggested: bool  # "It is B", "which matches B".
    imagined: bool  # It is only supposed, or asked about.
    concludes: bool  # Its sentence says "therefore".
    bullet: str | None  # What precedes it, where it starts a line.
    starts_sentence: bool
    ends_clause: bool
    ends_line: bool
    continues: bool  # It follows "and" or a comma.
    alternative: bool  # It follows "or" or "perhaps".
    added: bool  # "Also."
    called_wrong: bool  # "B is wrong", which is more than a "not" somewhere before it.
    or_else: bool  # Its sentence starts "Or".


@lru_cache(maxsize=4096)  # A reply that repeats itself repeats its contexts.
def context_of(before: str, after: str) -> Context:
    sentence = _SENTENCE_END.split(before)[-1]
    line_start = _LINE_START.search(before)
    verdict = _verdict(sentence, after)
    return Context(
        declares=_declaration(before, sentence, after),
        announced=bool(_ANNOUNCES.search(before)),
        verdict=verdict,
        suggested=bool(_SUGGESTS.search(sentence)),
        imagined=bool(
            _IMAGINES.search(sentence) or _CONDITION.match(after) or _NAMED.search(sentence)
        ),
        concludes=bool(_CONCLUDES.search(sentence)),
        bullet=re.sub(r"\d+", "1", line_start[1]) if line_start else None,
        starts_sentence=sentence.strip() in ("", "a", "an", "the"),
        ends_clause=bool(_ENDS_CLAUSE.match(after)),
        ends_line=bool(_ENDS_LINE.match(after)),
        continues=bool(_CONTINUES.search(sentence)),
        alternative=bool(_ALTERNATIVE.search(sentence)),
        added="also" in sentence[-30:] or "also" in after[:12],
        called_wrong=bool(_CALLED_WRONG.match(after)),
        or_else=sentence.lstrip().startswith(("or ", "alternatively")),
    )


def sentence_ends(text: str, start: int, end: int) -> bool:
    return bool(_SENTENCE_END.search(text, start, end))


def _declaration(before: str, sentence: str, after: str) -> str | None:
    if mark := _MARKS.search(before):
        return _MARK_RULES[mark[1]]
    if _CROWNS.match(after) or (_DECLARES.search(before) and not _SURVEYS.search(before)):
        return "declared"
    if _CORRECTS.search(before) and (_ENDS_CLAUSE.match(after) or _AFFIRMS.match(after)):
        return "correction"
    return None


def _verdict(sentence: str, after: str) -> bool | None:
    if _DENIES.match(after) or _NEGATES.search(sentence):
        return False
    if _AFFIRMS.match(after) or _CROWNS.match(after):
        return True
    return True if sentence.endswith(("correct: ", "true: ")) and "in" != sentence[-11:-9] else None


# In the text of a list's item: "... - Correct.", "This is not the case", "✗".
_ITEM_VERDICT = _pattern(
    rf"""(?P<tick>[✓✔✅☑]|\[x\]) | [✗✘❌☐] | \[_\]
    | (?: \A | [-:.(|,;\n] | \b(?:this|it|that|which|statement|option)_(?:one_)?(?:is|seems)\b ) _?{_ADVERB}
      (?: (?P<good> {_GOOD} | yes | fits | applies | 正确 | 对 | 是 | 符合 )
        | {_BAD} | no | not_{_ADVERB}(?:{_GOOD}|the_case|visible|shown|really) | 错误? | 否 | 不正确 | 不对 | 不符合 )
      (?=_?(?:[-.,;:!()|\n。✓✔✅✗✘❌]|\Z|because|since|as\b|here))
    | \b(?:does_not|doesn't)_(?:apply|fit|match)"""
)
_ITEM_DOUBT = _pattern(r"\b(?:not|no|never|would|isn't|absent)\b|n't|没有|不")
# A heading over the options that a reply turns down.
_REJECTS = _pattern(
    r"""(?:\b(?:incorrect|wrong|others?|remaining|rejected|eliminated|excluded|why_not|not|false)\b
    |n't|其他|错误|排除)[^.\n@]{0,60}\n\Z"""
)


def item_verdict(text: str) -> bool | None:
    """The last verdict in what a list says about one option."""
    verdict = None
    for match in _ITEM_VERDICT.finditer(text):
        verdict = bool(match["tick"] or match["good"])
    return verdict


def item_doubted(text: str) -> bool:
    return bool(_ITEM_DOUBT.search(text))


def rejects_list(before: str) -> bool:
    heading = before.rstrip("- ")
    return bool(_REJECTS.search(heading)) and HOLE not in heading[:-1].rpartition("\n")[2]
