"""The rules for a reply that states its answer: by declaring it, or by opening with it."""

from videoaesbench.grading.reading import cues
from videoaesbench.grading.reading.markup import CLOSED, TAG
from videoaesbench.grading.reading.outline import Claim, Outline
from videoaesbench.grading.reading.pick import Pick, is_echo, walks_through, with_company


def stated(outline: Outline) -> Pick | None:
    if pick := _declared(outline):
        return _amended(pick, outline)
    opening, statement = _opening(outline), _of_statement(outline)
    if not (opening and statement and statement.claims):
        return _amended(opening, outline) if opening else statement
    # "Yes, the statement is false" is False, but a later change of side can't be read.
    at_once = statement.claims[0].sentence is outline.claims[0].sentence
    return statement if at_once or statement.letters == opening.letters else Pick("contradiction")


def _declared(outline: Outline) -> Pick | None:
    """The last answer that is given as the answer."""
    found = (
        (rule, claim)
        for claim in reversed(outline.standing)
        if (rule := _declaration(claim, outline)) and not _heads_a_survey(claim, outline)
    )
    for rule, claim in found:
        if rule == "tag" and outline.many and len(tags := _tags_in_a_row(claim, outline)) > 1:
            return Pick(rule, tags)
        if outline.many and _only_explains(claim):
            # "Answer: A, C. I chose A because ... I chose C for ..." still chooses both.
            wider = (pair for pair in found if claim.letters < pair[1].letters)
            rule, claim = next(wider, (rule, claim))
        return with_company(rule, claim, outline)
    return None


def _only_explains(claim: Claim) -> bool:
    context = claim.context
    return not (context.ends_line or context.announced or context.reconsidered or claim.items)


def _declaration(claim: Claim, outline: Outline) -> str | None:
    mention, context = claim.mention, claim.context
    if outline.many and _is_about_one_of_many(claim):
        return None
    if context.declares:
        # Under "Answer:", an option's words may only be the start of a sentence.
        whole = mention.lettered or context.ends_clause or claim.verdict or outline.truth
        return context.declares if whole or not claim.starts_line else None
    is_last = claim is outline.claims[-1]
    if not mention.letters:
        drawn = context.concludes or cues.RECONSIDERS.search(context.sentence)
        return "conclusion" if drawn and is_last else None
    sums_up = not outline.many or (len(mention.letters) > 1 and is_last)
    drawn_last = claim.verdict and context.concludes and not context.added
    return "conclusion" if drawn_last and sums_up else None


def _is_about_one_of_many(claim: Claim) -> bool:
    """In multiple choice, "C is the correct answer" is a verdict on C, and drops no other."""
    context = claim.context
    return len(claim.letters) == 1 and context.affirmed and not context.announced


def _heads_a_survey(claim: Claim, outline: Outline) -> bool:
    """Whether "Answer:" only heads a walk through the options."""
    return claim.starts_line and walks_through(claim.items, outline)


def _tags_in_a_row(last: Claim, outline: Outline) -> tuple[Claim, ...]:
    """One answer tag for each chosen option."""
    tags = [last]
    for claim in reversed(outline.standing):
        if claim.at < tags[-1].at:
            if outline.text[claim.at + 1 : tags[-1].at] != f"{CLOSED}\n{TAG}":
                break
            tags.append(claim)
    return tuple(reversed(tags))


def _of_statement(outline: Outline) -> Pick | None:
    """The last "The statement is true"."""
    for claim in reversed(outline.standing if outline.truth else []):
        if claim.context.of_statement:
            return with_company("statement", claim, outline)
    return None


def _opening(outline: Outline) -> Pick | None:
    """A reply that starts with its answer."""
    claims, start = outline.claims, 0
    if outline.truth and len(claims) > 1 and len(claims[0].letters) > 1:
        claims, start = claims[1:], claims[0].at + 1  # An echo of "True or False:".
    if not (claims and cues.PREAMBLE.fullmatch(outline.text, start, claims[0].at)):
        return None
    first = claims[0]
    if not _is_given(first, outline) or walks_through(first.items, outline):
        return None
    pick = with_company("opening", first, outline)
    if is_echo(pick.claims, outline):
        return None
    if not pick.claims:
        return pick
    chosen = pick.letters
    rivals = [claim for claim in claims if not claim.letters <= chosen]
    if outline.truth:
        return Pick("contradiction") if _turns_at_once(first, rivals) else pick
    asserted = [
        rival for rival in rivals if rival.context.suggested or first.context.after[:1] == ":"
    ]
    if not outline.many and _turns_at_once(first, asserted):
        return Pick("contradiction")
    if any(rival.verdict and not (outline.many and rival.context.added) for rival in rivals):
        return Pick("contradiction") if first.context.ends_line and not first.verdict else None
    return None if _runs_on_to_next_option(first, rivals) else pick


def _is_given(first: Claim, outline: Outline) -> bool:
    """Whether a reply's first mention is an answer, and not the subject of a sentence."""
    if not first.letters or first.verdict is False or (first.verdict and outline.many):
        return False
    mention = first.mention
    labels_text = mention.lettered and (mention.worded or outline.plain[mention.end - 1] in ")]")
    return first.context.ends_clause or labels_text or outline.truth


def _turns_at_once(first: Claim, rivals: list[Claim]) -> bool:
    """Whether the same sentence ends on another option: "Yes, it is false", "A: It uses neon"."""
    return not first.mention.worded and any(
        rival.sentence is first.sentence
        and rival.verdict is not False
        and rival.context.after[:1] in ("", ".", "\n")
        for rival in rivals
    )


def _runs_on_to_next_option(first: Claim, rivals: list[Claim]) -> bool:
    """Whether "A. Glow means amber. B. Neon means ..." is a survey set as one paragraph."""
    if first.mention.letters != "A" or first.context.ends_line or not rivals:
        return False
    second = rivals[0]
    is_item = second.mention.labelled and second.context.starts_sentence
    return is_item and second.mention.letters == "B" and second.verdict is None


def _amended(pick: Pick, outline: Outline) -> Pick:
    """Heed what follows an answer: "except B", "C is also right", "No, B is wrong", "Or C"."""
    if not pick.claims:
        return pick
    last, chosen = pick.claims[-1], pick.letters
    claims, without = list(pick.claims), set()
    for claim in outline.claims:
        if claim.at <= last.at or not claim.letters:
            continue
        context, was_chosen = claim.context, claim.letters <= chosen
        if was_chosen and outline.many and context.excepted and claim.sentence is last.sentence:
            without |= claim.letters
        elif was_chosen and context.called_wrong and _is_retraction(claim):
            return Pick("withdrawn")
        elif outline.many and ((claim.verdict and context.added) or _is_next_item(last, claim)):
            claims.append(claim)
        elif not was_chosen and context.sentence.lstrip().startswith(("or ", "alternatively")):
            return Pick("hedge")
    return Pick(pick.rule, tuple(claims), frozenset(without))


def _is_next_item(first: Claim, claim: Claim) -> bool:
    """Whether a list is set as one paragraph: "A. It is off-centre. C. The lake mirrors it"."""
    labels = all(len(c.letters) == 1 and c.context.after.startswith(". ") for c in (first, claim))
    starts = claim.context.starts_sentence and not claim.starts_line
    if not (labels and starts and claim.mention.lettered):
        return False
    words = claim.context.after[1:].partition(".")[0]
    return not (cues.ITEM_DOUBT.search(words) or cues.DENIED.match(words))


def _is_retraction(claim: Claim) -> bool:
    """A plain "B is wrong" may be the very answer to "Which is wrong?", so look for a turn."""
    turns = claim.context.sentence.lstrip().startswith(
        ("no", "but", "however", "sorry", "actually")
    )
    return turns or bool(cues.RECONSIDERS.search(claim.context.before))
