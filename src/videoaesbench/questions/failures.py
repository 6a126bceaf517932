"""What other tools and people's scripts write in place of a reply, when the call failed."""

import re

from videoaesbench.questions.cells import fold
from videoaesbench.questions.question import Question

# A message's first clause names a fault, and has no other words than those of programs.
_FAULT = r"""error|err|exception|fail(?:ed|ure)?|time(?:d[ ]?|-)?out|skipped|aborted|oom|unavailable
    |overloaded|refused|unauthorized|out\ of\ memory|reset\ by\ peer|went\ wrong
    |(?:resource|quota|deadline|context\ length|retries)\ (?:exceeded|exhausted)
    |not\ found(?!\ in)|rate[ -]?limit(?:ed)?|too\ many\ requests|bad\ (?:gateway|request)
    |(?:no|empty)\ (?:response|reply|output)|(?:content|safety)\ filter(?:ed)?|invalid\ api\ key
    |(?:access|permission)\ denied|(?<=\d\ )forbidden|server\ busy|segmentation\ fault|max\ tokens
    |invalid\ (?:request|response|output)|payment\ required|prohibited\ content|keyboardinterrupt
    |(?:content\ )?policy\ violation|(?:request|response|prompt)\ (?:was\ )?(?:blocked|rejected)
    |insufficient\ quota|(?:could\ not|unable\ to)\ (?:load|decode|open|connect)"""
_PLUMBING = r"""an?|the|is|in|with|from|after|by|or|sorry|something|unknown|unexpected|internal
    |api|http|server|service|gateway|upstream|(?:dis)?connect(?:ion)?|network|read|call|request
    |openai|model|inference|generat\w++|prediction|response|pars\w++|processing|runtime|cuda|video
    |load(?:ing)?|file|code|occurred|blocked|retr\w++|later|due\ to|safety
    |fatal|seconds|\d++s?"""
_CLAUSE = re.compile(
    rf"""(?ix) (?=(?:(?:{_PLUMBING}),?\ ?)*(?:{_FAULT})) (?:(?:{_FAULT}|{_PLUMBING}),?\ ?){{1,12}}
    (?: $ | [^\w\s,'’-] | (?<=\d{{3}}\ ) | -\ )"""
)
# Words that start only an error's message, whatever follows them.
_OPENING = re.compile(
    r"""(?ix) [\W_]*+ (?:
    failed\ to\ (?:obtain|get|generate|load|process|read|open|decode|connect|fetch|parse|call)\b
    |(?:an\ )?error\ (?:occurred|while|during|processing|generating|calling|loading|reading
        |communicating)\b
    |(?:api\ |the\ )?(?:request|call)\ (?:failed|timed\ out)
    |(?:rate[ _]limit|quota)[ _](?:exceeded|reached)|(?:could\ not|unable\ to)\ (?:load|decode)\b
    |you\ exceeded\ your|max(?:imum)?\ retries|traceback\ \(most|errno\ -?\d|!doctype\ html|html>
    |(?:http\S*|status(?:\ code)?:?)\ [45]\d\d\b|https?connectionpool
    |(?-i:[\w.]*[a-zA-Z](?:Error|Exception|Timeout))(?:$|[:(])  # Such as openai.APIError.
    |(?-i:ERROR)\b|lmms_eval_|video\ .{1,500}\ (?:can\ not\ load|generate\ failed),\ check
    |(?:请求|调用|生成)(?:失败|超时)|错误[:：]\ ?(?:请求|调用|\d{3})
    |(?:nan|inf|null|undefined|(?<=[\#<])n/?a|(?<=\#)(?:value|name|ref|num|div/0))\W*$ )"""
)
# A program's status, which is also an ordinary word that could describe a video.
_STATUS = re.compile(
    r"""(?ix) \W*+ (?P<word> blocked|filtered|flagged|redacted|rejected|safety|recitation|forbidden
    |cancell?ed|killed|terminated|interrupted|crashed|throttled|pending|todo|missing|empty|invalid
    |infinity|nil|(?<=[\[<])(?:none|unk|no[ _]answer|object\ object) ) \W*+"""
)


def is_failure(reply: str, question: Question) -> bool:
    """Whether a reply made elsewhere only says that there was none.

    "Timeout" is an answer where it is an option or the reference, and "None" where it could be.
    """
    said = fold(reply) if len(reply) < 200 else reply
    answers = [fold(text) for text in (*question.options, str(question.answer))]
    if said and said in answers:
        return False
    if reply.strip() in ("None", "N/A", "NA", "n/a"):  # As Python and spreadsheets write nothing.
        return question.closed and not any(text.startswith("none") for text in answers)
    start = reply.strip()[:2000]
    if status := _STATUS.fullmatch(start):
        word = status["word"]
        could_answer = not question.closed or any(fold(word) in text for text in answers)
        return word.isupper() or start[0] in "[<" or not could_answer
    words = re.sub(r"^\W+", "", start[:200].replace("_", " "))
    return bool(_OPENING.match(start) or _CLAUSE.match(words))
