"""What other tools and people's scripts write in place of a reply, when the call failed."""

import re

from videoaesbench.questions.cells import fold
from videoaesbench.questions.question import Question

# A label that is the whole reply, or stands before a colon, a bracket or a status code.
_LABEL = r"""
    (?:(?:api|http|server|service|internal|unknown|unexpected|connection|network|read|call|model
        |(?:the\ )?request|inference|generation|prediction|response|pars(?:e|ing)|processing|openai
        |runtime|fatal|gateway|video|load(?:ing)?|cuda|an\ unknown|an\ unexpected)[ _-]?){0,3}
    (?:error(?:\ code|\ occurred)?|err|exception|fail(?:ed|ure)?|time(?:d[ _]?)?out|skipped|aborted
        |out\ of\ memory|oom|unavailable|overloaded|not\ found|refused|reset\ by\ peer)
    |rate[ _-]?limit(?:ed|[ _]error)?|too\ many\ requests|bad\ (?:gateway|request)|unauthorized
    |(?:no|empty)[ _](?:response|reply|output)|content[ _]filter(?:ed)?|resource_exhausted
"""
# Words that start only an error's message, whatever follows them.
_OPENING = r"""
    failed\ to\ (?:obtain|get|generate|load|process|read|open|decode|connect|fetch|parse|call)\b
    |(?:an\ )?error\ (?:occurred|while|during|processing|generating|calling|loading|reading
        |communicating|in\ (?:api|request|generation|inference|processing))\b
    |(?:api\ |the\ )?(?:request|call)\ (?:failed|timed\ out)
    |(?:rate[ _]limit|quota)[ _](?:exceeded|reached)
    |you\ exceeded\ your|max(?:imum)?\ retries|traceback\ \(most|errno\ -?\d|!doctype\ html|html>
    |(?:http\S*|status(?:\ code)?:?)\ [45]\d\d\b|https?connectionpool
    |(?-i:[\w.]*[a-zA-Z](?:Error|Exception|Timeout))(?:$|[:(])  # Such as openai.APIError.
    |lmms_eval_|video\ .{1,500}\ (?:can\ not\ load|generate\ failed),\ check\ the\ source
"""
_NOTHING = r"(?:nan|null|undefined|(?<=[\#<])n/?a|(?<=\#)(?:value|name|ref))\W*$"
_FAILURE = re.compile(
    rf"""[\W_]*+(?:(?:[45]\d\d:?\ )?(?:{_LABEL})\ *+(?:$|[^\w\s,'’-]|_|\d{{3}}|-\ )
    |{_OPENING}|{_NOTHING})""",
    re.IGNORECASE | re.VERBOSE,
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
    return bool(_FAILURE.match(reply.strip()[:2000]))
