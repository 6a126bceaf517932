"""The words that give, accept or reject an option, in English and Chinese.

These patterns see lower-case text in which each mention has become one HOLE, so that an option's
own words ("Not in focus") can't pass for the reply's. In them `_` is a space and `@` is a mention.
One that ends in `\\Z` is searched for before a mention; most others are matched just after one.
"""

import re

from videoaesbench.grading.reading.markup import BOX, CLOSED, JSON, TAG

HOLE = "\x05"
_TICKS, _CROSSES = "✓✔✅☑", "✗✘❌☐"


def _cue(source: str) -> re.Pattern[str]:
    return re.compile(source.replace("_", r"\x20").replace("@", HOLE), re.VERBOSE)


_SCARCELY = r"(?:hardly|barely|rarely|scarcely)"
_ADVERBS = rf"""(?:(?!{_SCARCELY}|nearly)
    (?:[a-z]+ly|also|therefore|thus|indeed|both|all|still|then|most|just)_){{0,3}}"""
_IS = rf"(?:is|are|(?:would|should|must|will|has_to|seems_to|appears_to)_{_ADVERBS}be|remains)\b"
_BEST = r"""(?:correct|right|best|final|closest|true|valid|applicable|selected|chosen|my|our|only
    |(?:most_|more_)?(?:appropriate|accurate|suitable|fitting|relevant)
    |(?:most|more)_(?:likely|plausible|reasonable))"""
_NOUN = r"""(?:answer|option|choice|statement|letter|selection|description|response|one|match|fit
    |pick|guess)"""
_GOOD = r"(?:correct|true|right|accurate|valid|applicable|appropriate|present|supported|selected)"
_BAD = r"""(?:incorrect|false|wrong|inaccurate|invalid|inappropriate|absent|irrelevant|unlikely
    |unsupported|ruled_out|eliminated|excluded|out|tempting|misleading|a_distractor|less|too)"""
# What may stand between a cue and its mention.
_FILLER = rf"""(?: \(are\) | \[[x_]\] | [\s:=,(\[{BOX}{_TICKS}-] | \.\.++ | \d\._ | 选项 | [是为]
    | (?:[a-z]+ly|that|the|an?|both|option|just|therefore|thus|then|indeed|still|most|either
        |as_follows|following|to_be|answer)\b )*+ \Z"""
_ASIDE = r"(?:_?\([^()\n]{1,80}\)|,_[^,.\n]{1,60},)?,?"

# "If I must pick one" supposes nothing about the video.
_FORCED = r"""[^,.@]*\b(?:must|ha(?:ve|d|s)_to|forced|pressed|required|needed|choos\w+|pick\w*
    |(?:just|only|exactly)_one|single_(?:letter|answer|option|choice)|one_answer)\b[^,.@]*"""

# Giving an answer.
MARKED = _cue(rf"([{TAG}{BOX}{JSON}]){_FILLER}")
DECLARED = _cue(
    rf"""(?: \b(?: answers?(?!_the\b|_this\b) | {_BEST}_{_NOUN}s? | (?<=the_)correct_[a-z]++ )
            (?:\(s\))?
            (?: [^.@\n:,]{{0,90}}?\b{_IS} | ,[^.@\n:,]{{1,60}},_{_IS} | 's
              | (?:_letters?|_here)?_?[:=\n-] | ,?_(?:\(?in|as|using)_[^.@\n:]{{1,50}}: )
        | (?<=[.!]_)verdict:
        | (?:^|\n) (?: (?:final_)?answer\b | ans[.:] | (?:option|choice|selected|selection|verdict
            |conclusion|result|output|response|prediction|solution|assistant|letter|final)_?: )
        | (?:(?<=[,;])|\blet's|\bso)_(?:choose|pick|select|go_with)\b
        | \b(?:if|since)_{_FORCED},(?:_it's|_it'd_be|_it_{_IS})?
        | \b(?:i|we)(?:'d|'ll|'ve|'m|_would|_will|_have|_am|_must)?_{_ADVERBS}
            (?:choose|chose|chosen|select(?:ed)?|pick(?:ed)?|go(?:ing)?_(?:with|for)|answer|say
            |opt_for|lean(?:ing)?_towards?|vote_for|settle_on|stick_with|suggest|prefer)\b
        | \b(?:following|these)_(?:\w+_)?(?:apply|are_{_GOOD}): | \bthat_appl(?:y_are|ies_is)
        | \b(?:change|revise|correct)_my_answer_to
        | 答案(?:应该?|就)?[是为:\]]? | 选项[是为]
        | (?:正确|最佳|合适|符合)的?(?:选项|是)(?:应该?)?[是为有:]?
        | (?<![不别可])(?:选择?|答:) ) {_FILLER}"""
)
DECLARED_AFTER = _cue(
    rf"""{_ASIDE}_{_ADVERBS} (?: (?:{_IS}|as)_{_ADVERBS} | (?=the_) ) (?:the_|my_)?
        (?: (?:{_BEST}_){{0,2}}answers? | (?:{_BEST}_){{1,2}}(?:option|choice)s? )
        \b(?!:|_(?:only_)?(?:is|when|if|for(?!_th(?:e|is)\b))\b)
    | _?[是为](?:正确|最佳)的?(?:答案|选项)"""
)
OF_THE_STATEMENT = _cue(
    rf"""(?: \b(?:the|this|that|your)_(?:given_|above_)?(?:statement|claim|assertion)\b
        [^@\n]{{0,120}}?_(?:{_IS}|holds) | 说法|陈述|描述|判断|表述 ) {_FILLER}"""
)
CORRECTED = _cue(
    rf"""(?: \b(?:actually|wait|correction|edit(?=:)|sorry|i_meant?|make_that|on_second_thoughts?
        |on_reflection|scratch_that) | (?:@\.\.\.|@_-)_?no(?=,)
        | 更正 | 不对 | 应该是 ) [.!]*+
    (?: [\s,:-] | no\b[.!]? | i_think\b | it's | it_{_IS} | 应该是 )*+ {_FILLER}"""
)
# Each of these that fits makes a stated answer less than a flat statement.
TENTATIVE = _cue(r"\b(?:would|could|might|may|maybe|perhaps|seems?|better|first)\b|'d\b")
SETTING = _cue(
    r"""(?:^|note:)_?\(?(?:for|at|in|with|without|on|under|during|from|when|had|were)_
    (?!conclusion|summary|short|balance|reflection|second|closer|my_|this_|these_|the_end)"""
)
LIMITED = _cue(
    rf"""{_ASIDE}(?:_(?:{_IS}|as)_[\w_]{{0,30}}?(?:answer|option|choice))?
    (?: ,?_(?:but|though|yet) | _\(?(?P<case>among|at|for|in|with|when|if|during|under|on|until|had
        |were)(?=_\w) )\b
    (?!_(?:this|these|its|sure|general|the_(?:video|clip|question|given|whole))\b)"""
)
ONE_OF_SEVERAL = _cue(rf"\ban?_(?:[\w-]+_){{0,3}}{_NOUN}_{_IS}|\b(?:format|template)\b.*answer")
TURNS = _cue(r"[.!?\n]_?(?:but|however|yet)\b")
LABEL = _cue(rf"(?:answers?|答案)_?[:\n]{_FILLER}")
SUGGESTED = _cue(
    rf"""(?: \b(?: it's | (?<!options_)(?<!choices_){_IS} | i_(?:think|believe|guess) | match(?:es)?
        | correspond(?:s|ing)?_to | leaves | leaving | described_(?:by|as) | but | no_doubt
        | (?:based_on|following|^as_requested)[^.,@]{{0,60}}, | (?<=,_)so )
    | : | 即 | 对应 | 是 ) {_FILLER}"""
)
ANNOUNCED = _cue(rf"(?:\banswer_?(?::|is\b)|[{TAG}{JSON}])\s?[^.\n]*\Z")
CONCLUDES = _cue(
    r"""\b(?:therefore|thus|hence|so|overall|consequently|finally|in_(?:conclusion|summary|short)
    |conclude|conclusion)\b | 所以 | 因此 | 综上 | 故"""
)
DRAWN_ABOVE = _cue(rf"(?:{CONCLUDES.pattern})[^.\n@]*:\n\Z")  # "So it is lit by:"

# Accepting and rejecting.
AFFIRMED = _cue(
    rf"""{_ASIDE}_{_ADVERBS}
        (?: (?:{_IS}|seems?)_{_ADVERBS}(?:the_|an?_)?(?:{_GOOD}|{_BEST}|better)\b
        | (?:best_)?(?:fits?|appl(?:y|ies)|holds?)\b | best_(?:describes|captures|matches|reflects)
        | (?:describes|captures|matches)[^.\n]{{0,30}}best | {_GOOD}(?!_?[a-z]) )
    | _?[都均也]?是?(?:正确|对(?![比称焦])|符合|最)"""
)
AFFIRMED_BEFORE = _cue(r"^_?(?:correct|true|applicable):_\Z|\b(?:not_only|but_also)_\Z")
LIKEWISE = _cue(r"\b(?:so|as)_(?:is|are|does|do)_\Z")
ADDED = _cue(r"also[^@]{0,25}@|@[^.@]{0,8}also|@[^.,@]{0,20}_(?:too|as_well)(?!_[a-z])")
DENIED = _cue(
    rf"""{_ASIDE}_?{_ADVERBS}
        (?: (?:is|are|do|does|was|would|can|could|will|should)_?{_ADVERBS}(?:not|n't|'t|never)\b
        | (?:{_IS}|seems?|(?:can|may|might)_be)_{_ADVERBS}{_BAD}\b | {_BAD}(?!_?[a-z]) | fails?\b )
    | _?[都均也]?是?[错不]"""
)
CALLED_WRONG = _cue(
    r"_(?:is|are|was)(?:_(?:incorrect|wrong)|(?:_not|n't)_(?:correct|right|the_(?:\w+_)?answer))"
)
FALSE_ONES = _cue(r"\b(?:false|incorrect|wrong)_[a-z()]+_(?:is|are)[_(]*+(?:are\)_)?\Z")
_NOT = rf"""(?: \b(?:not(?!_only)|no|never|neither|nor|without|except|excluding|than|instead_of
    |unlike|cannot|opposed_to|(?<=@_)over(?=_\Z)|lacks?|lacking|absence|rul(?:e|es|ing)_out
    |eliminat\w+|exclud\w+|reject\w*|incorrect|{_SCARCELY}|unlikely(?=_to_|_that_)
    |avoids(?=_(?:an?_)?\Z)|(?<=\bi_)doubt|wrong|least|far_from|none)\b
    | n't | 不是 | 不选 | 而非 | 排除 | 没有 | 并非 )"""
_NO_TURN = r"(?!\b(?:but|so|because|thus|therefore|doubt|only|instead)\b|而是)"
NEGATED = _cue(
    rf"""{_NOT} (?:{_NO_TURN}[^,;:()])*+
        (?: (?:(?<=are)|(?<=is)|(?<=options)|(?<=answers)|(?<=incorrect)|(?<=wrong)): )? _?\(? \Z
    | (?:\b(?:anything|everything|all)|^@)_but_\Z"""
)
# Before a cue, only a negation that governs the cue counts: "I don't think the answer is".
NEGATED_CUE = _cue(
    rf"""{_NOT}_?
    (?: (?:\w+_){{0,2}}(?:think|say|believe|sure|mean|certain|conclude|claim)_(?:that_)?
        | likely_ )? (?:the_)? \Z
    | (?: 不[应能该要会太]{{0,2}} | 误的? ) \Z"""
)
# "There is no glow, haze or flare": a negation reaches over the commas of a list with "or".
NEGATED_LIST = _cue(rf"\b(?:no|not|without)\b(?:{_NO_TURN}[^;:()])*+\Z")
OR_FOLLOWS = _cue(r",[^.;\n]{0,40}?\bn?or\b")
EXCEPTED = _cue(r"\b(?:except(?:_for)?|but(?:_not)?|excluding|apart_from|other_than)_\Z")

# Answering "Which is not used?".
NEGATIVE_QUESTION = _cue(
    r"""\b(?:which|what|select|choose|identify|pick|name)\b
        (?:(?!\b(?:why|when|if|because|so|although|despite|makes?|explains?|reasons?)\b)[^.?])*?
        (?: n't | \b(?:cannot|never|lacks?(?!_of)
            |(?:is|are|was|do|does|did|can|would)_(?:\w+_){0,4}\**not
            |(?:absent|missing|lacking|unused|incorrect|inaccurate|false)(?=_?(?:\W|\Z)(?<!_)|_from
            |_in\b|_about|_statement|_description)) )\b
    | \b(?:except|all_but)\b | 哪.*(?:不|没有|未|错误) | (?:不|没有|未|错误).*的是"""
)
NAMED_AS_MISSING = _cue(
    rf"""(?:^|[,;:.\n]|\b(?:so|and|but|thus|therefore)\b)_?(?:the|what|which|only)\b
    (?:(?!{_IS})[^,;:.@]|(?<=that_)\w|(?<=which_)\w|(?<=what_)\w)*?
    (?:{_NOT}|\b(?:absent|missing|unused|false|inaccurate|exception)\b)
    (?:(?!\b(?:think|mean|suggest|show|say|so|because)\b_(?:that|it|the)\b)[^,;:.@])*?
    (?:\b{_IS}|:\n?){_FILLER}
    | (?:不|没有|未)[^,@]*的[^,@]{{0,6}}是{_FILLER}"""
)
SEEN = _cue(
    rf"""{_ASIDE}[_:-]*(?:{_IS}_)?{_ADVERBS}
    (?:present|used|visible|seen|shown|evident|true|accurate|appears?|yes)\b(?!_to)"""
)
UNSEEN = _cue(
    rf"""@{_ASIDE}_(?:never\b|{_IS}_{_ADVERBS}(?:missing|lacking|unused|nowhere
        |the_(?:only_)?\w+_(?:that_|which_)?(?:\w+_)?(?:not|missing|absent|\w+n't)))
    | (?:(?:not|n't|never)_(?:use|show|contain|feature|have|include|see|find)s?|lacks|avoids|except
        |(?:is|are|with|see)_no|but_not)_(?:an?_|any_)?@"""
)
AS_AN_ANSWER = _cue(r"[^.\n@]*?(?:correct|right\b|wrong|answer|ruled_out|eliminated)")

# Only supposing.
SUPPOSED = _cue(
    rf"""(?<!even_)\b(?:if(?!_ever|_any,|_{_FORCED}(?:,|\bi\b))|whether(?![^,]*or_not,)
        |unless|suppose|assuming|otherwise|e\.g|for_example|such_as|at_first|initially
        |(?:might|may|could|(?:some|many|others|people)(?:_\w+)?)_(?:think|say|argue|assume)
        |(?:had|(?<![a-z]_)were)_(?:there|it|the)|(?:nearly|almost)_(?:chose|picked))\b
        (?!_i_(?:had|have|must|were)|_pressed|_forced|_(?:you|we)_(?:look|watch|consider))
        (?:(?!\b(?:but|however|so|therefore)\b).)*+\Z
    | 如果 | 假如 | 是否"""
)
# The answer is another than the reply's own.
NOT_OWN = _cue(
    rf"""\b(?:second|next|another|other|alternative|initial|original|previous|tempting|obvious|naive
        |common|backup|runner-up)[_-](?:possible_|likely_|plausible_)?(?:{_NOUN}_{_IS}_)?\Z
    | \b(?:runner-up|second[_-]best)(?:_{_IS}|:)_\Z
    | \b(?:e\.g\.?|for_example|such_as)[\n{TAG}]*{_FILLER}"""
)
# It is only taken up, to be weighed.
TAKEN_UP = _cue(
    r"""(?:\b(?:consider|(?:check|look)(?:ing)?_(?:for|at)|(?:start|begin|compare)_with|(?:turn|on)_to)
    |^_?(?:now|next)(?:_for)?,?)_(?:@,_)?\Z"""
)
CONCEDED = _cue(r"^_?(?:while|although|though)\b[^,]*\Z")
OTHER_NAME = _cue(r"\b(?:plan|video|clip|frame|camera|point|angle|type|figure|vitamin)_\Z")
CONDITIONAL = _cue(
    r"""[^.\n,@]{0,40}?\? | ,?_(?:if|unless)\b(?!_(?:i|we|you)\b)
    | _(?:is|would_be|comes)_(?:my_|an?_|the_)?(?:runner-up|close_second|second[_-](?:choice|best))
    | (?:_[\w_]{0,30}?(?:correct|right|true|answer|choice))?,?
      _(?:only_(?:if|at|for|in|when|with)\b | (?:at|for|in)_[\w_]{1,30}_only\b)"""
)
SURVEYS = _cue(r"\b(?:let's|let_me|let_us|to_(?:find|determine)|each)\b[^.\n]*\n\Z")
ALTERNATIVE = _cue(
    r"""(?: \b(?:or|maybe|perhaps|alternatively|possibly|(?:could|might|may)_(?:also_)?be)
    | 或者? ) [ ,]*+\Z"""
)
REFUSES = _cue(
    r"""\b(?:cannot|can't|can_not|unable_to|not_able_to|impossible_to|not_possible_to|hard_to
        |difficult_to)_(?:\w+_){0,2}?(?:see|view|watch|determine|tell|say|answer|choose|access
        |provide|analy[sz]e|assess|judge|help|assist|know|decide|conclude)
    | not_enough_information | insufficient_(?:information|context)
    | please_(?:provide|upload|share) | (?:don't|do_not)_know | not_sure | 无法 | 不确定"""
)

# The end of a reply that stops in the middle of a sentence.
_DANGLES = r"""\.\.\. | [,:(-] | \bwhereas_@ | \b(?:the|an?|and|or|but|of|to|with|because|which|that
    |would|is|are|although|whereas|while|however|from|by|its|has|against|than)"""
# After "Option A:", where a few words with no full stop may well be a whole answer.
STILL_WEIGHS = _cue(rf"(?: {_DANGLES} | \b(?:would|could|might)_(?!be\b)[^.!?]*[a-z] )\Z")
TRAILS_OFF = _cue(
    rf"""(?: {_DANGLES}
    | [a-z@)][.!?:]\s[^.!?]*(?:[a-z]+_){{2}}[a-z]+
    | [a-z][.!?]\s@_(?:[a-z]+ly|often|can|could|might) )\Z"""
)
GOES_THROUGH = _cue(
    r"""\b(?:each|through|in_turn)\b.*\n.{0,4}\Z
    | \b(?:let(?:'s|_me|_us)|need_to|i(?:'ll|_will)|analysis_of)_[\w_]*\b(?:options|each)\b"""
)

# The layout of sentences and lists.
SENTENCE_END = _cue(r"(?<!e\.g)(?<!i\.e)[.!?](?=\s)|[\n。]")
BULLET = _cue(rf"(?:\A|\n)((?:\[[x_]\]|[-|\[({_TICKS}{_CROSSES}_]|\d{{1,2}}[.)])*+)\Z")
ENDS_CLAUSE = _cue(r"_?(?:[^\w\s?]|\n|\Z|(?:because|since|as|due_to|for|rather|except|but)\b|因为)")
ENDS_TAG = _cue(rf"[_.]*{CLOSED}")
ENDS_LINE = _cue(rf"[_.,;)\]。{CLOSED}]*+(?:\n|\Z)")
CONTINUES = _cue(r"(?:[,;]|\b(?:and|also|as_well_as|plus)|[和、])_?(?:the_)?\Z")
PREAMBLE = _cue(
    r"""(?: (?:sure|ok|okay|well|hmm+|certainly|of_course|definitely|probably|clearly|mostly|only
    |both|just|the|an?)\b | [\W\d] )*+"""
)
ITEM_START = _cue(rf"_?[:|({_TICKS}{_CROSSES}-]")
# In the text of a list's item: "... - Correct.", "This is not the case", "✗".
ITEM_VERDICT = _cue(
    rf"""(?P<tick>[{_TICKS}]|\[x\]) | [{_CROSSES}] | \[_\]
    | \b(?:does_not|doesn't)_(?:apply|fit|match)
    | (?: \A | [-:.|,;\n] | (?<![a-z])\(
      | \b(?:this|it|that|which|statement|option)_(?:one_)?(?:is|seems)\b )
      _?{_ADVERBS}
      (?: (?P<good> {_GOOD} | yes | fits | applies | used | evident | 正确 | 对 | 是 | 符合 )
        | {_BAD} | no
        | (?:not|{_SCARCELY})_{_ADVERBS}(?:{_GOOD}|the_case|visible|shown|used|evident|really)
        | 错误? | 否 | 不(?:正确|对|符合) )
      (?=_?(?:[-.,;:!()|\n。{_TICKS}{_CROSSES}]|\Z|because|since|as\b|here))"""
)
ITEM_DOUBT = _cue(r"\b(?:not|no|none|never|would|absent|lacks?)\b|n't|没有|不")
# A heading over the options that a reply turns down.
REJECTING_HEADING = _cue(
    r"""(?:\A|\n)[^\n@]*?
    (?: \b(?:incorrect|wrong|others?|remaining|rejected|eliminated|excluded|not|false)\b
        | n't | 其他 | 错误 | 排除 ) [^.\n@]{0,60}\n[-_]*\Z"""
)
