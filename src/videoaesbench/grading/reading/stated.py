"""The answers that a reply states, and which of them stands."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from videoaesbench.grading.reading import cues
from videoaesbench.grading.reading.outline import Claim, Outline
from videoaesbench.grading.reading.pick import Pick, is_echo, walks_through, with_company
from videoaesbench.grading.reading.reasoning import RECONSIDERS, REVISES


class Force(IntEnum):
    ASIDE = 0  # "I would pick A only at sunset."
    REMARK = 1  # "So A is correct."
    FLAT = 2  # "The answer is A."
    STRUCTURE = 3  # A tag, a box, JSON, "Answer: A", or a line of its own.


@dataclass(frozen=True)
class Statement:
    pick: Pick
    at: int
    force: Force


def stated(outline: Outline) -> Pick | None:
    """The answer that outranks or corrects every other. Where none does, a contradiction."""
    held, disputed = None, False
    for new in _statements(outline):
        if held is None or _replaces(new, held, outline):
            held, disputed = new, False
        elif outline.many and _is_next_box(held.pick, new.pick):
            held = Statement(
                Pick(new.pick.rule, held.pick.claims + new.pick.claims), new.at, new.force
            )
        elif new.pick.letters == held.pick.letters:
            held = new if new.force >= held.force else held
        else:
            outranked = held.force - new.force >= (1 if new.force is Force.ASIDE else 2)
            disputed = disputed or not outranked
    if held is None:
        return None
    return Pick("contradiction") if disputed else _amended(held.pick, outline)


def _replaces(new: Statement, held: Statement, outline: Outline) -> bool:
    unsettled = not held.pick.claims or any(claim.mention.flaw for claim in held.pick.claims)
    if unsettled and new.force >= min(held.force, Force.REMARK):
        return True
    if held.force <= Force.REMARK and new.force > held.force:
        return True
    since = outline.text[held.at : new.at]
    turns = new.force > held.force and cues.TURNS.search(since)
    return new.force > Force.ASIDE and bool(turns or REVISES.search(since))


def _is_next_box(first: Pick, second: Pick) -> bool:
    """Whether a reply gives each of its options a box or a tag."""
    single = all(len(claim.letters) == 1 for claim in first.claims)
    wider = len(second.letters) == 1 or first.letters <= second.letters
    return first.rule == second.rule in ("box", "tag") and single and wider


def _statements(outline: Outline) -> Iterator[Statement]:
    """In the reply's order. Those in the company of an earlier one are part of it."""
    done = -1
    if opening := _opening(outline):
        first = (opening.claims or outline.claims)[0]
        done = (opening.claims or [first])[-1].at
        yield Statement(opening, first.at, _force_of_opening(first, outline))
    for claim in outline.standing:
        if claim.at <= done:
            continue
        rule = _declaration(claim, outline)
        if _stands_alone(claim, outline):
            force = Force.STRUCTURE
        elif rule and not (claim.starts_line and walks_through(claim.items, outline)):
            force = _force(rule, claim, outline)
        else:
            continue
        pick = with_company(rule or "closing", claim, outline)
        if rule is None and is_echo(pick.claims, outline):
            continue
        done = max(each.at for each in (claim, *pick.claims))
        yield Statement(pick, claim.at, force)


def _force(rule: str, claim: Claim, outline: Outline) -> Force:
    context = claim.context
    if context.marked:
        return Force.STRUCTURE
    explains = not (context.ends_line or context.announced or context.reconsidered or claim.items)
    if context.reservations > 1 or (outline.many and explains and len(claim.letters) == 1):
        return Force.ASIDE  # "Answer: A, C. I chose A because ..." still chooses both.
    if context.reservations or rule in ("conclusion", "statement"):
        return Force.REMARK
    return Force.STRUCTURE if cues.LABEL.search(context.before) else Force.FLAT


def _force_of_opening(first: Claim, outline: Outline) -> Force:
    """A "Yes", or a "True, but ...", may only be a way to begin."""
    context = first.context
    if outline.truth and (_is_yes_or_no(first, outline) or context.after.startswith(",")):
        return Force.FLAT if context.ends_line else Force.REMARK
    is_heading = first.mention.worded or context.after[:1] == ":"
    closed = context.after[:1] == "." or (context.ends_clause and not is_heading)
    return Force.STRUCTURE if context.ends_line else Force.FLAT if closed else Force.REMARK


def _is_yes_or_no(claim: Claim, outline: Outline) -> bool:
    word = outline.plain[claim.mention.start : claim.mention.end].lower()
    return outline.truth and not word.endswith(("true", "false"))


def _stands_alone(claim: Claim, outline: Outline) -> bool:
    """Whether it has a line to itself, or the last sentence, and heads no walk through options."""
    context, mention = claim.context, claim.mention
    if not (context.ends_line and mention.letters) or len(claim.items) > 1:
        return False
    if f"{cues.HOLE}\n" * 3 in f"{context.before[-4:]}{cues.HOLE}{context.after[:4]}\n":
        return False  # One of a column of letters.
    is_last = claim is outline.claims[-1] and "\n" not in context.after
    is_last = is_last and (mention.worded or mention.end - mention.start < 40)  # Else a loop.
    if context.bullet == "" and not cues.SURVEYS.search(context.before):
        is_bare = mention.lettered and not mention.labelled
        return is_last or (is_bare and (outline.many or len(mention.letters) == 1))
    is_word = mention.lettered or (outline.truth and not _is_yes_or_no(claim, outline))
    return is_last and is_word and context.starts_sentence and not outline.many


def _declaration(claim: Claim, outline: Outline) -> str | None:
    mention, context = claim.mention, claim.context
    if outline.many and _is_about_one_of_many(claim):
        return None
    if context.declares:
        # Under "Answer:", an option's words may only be the start of a sentence.
        whole = mention.lettered or context.ends_clause or claim.verdict or outline.truth
        return context.declares if whole or not claim.starts_line else None
    if outline.truth and context.of_statement:
        return "statement"
    is_last = claim is outline.claims[-1]
    if not mention.letters:
        drawn = context.concludes or RECONSIDERS.search(context.sentence)
        return "conclusion" if drawn and is_last else None
    sums_up = not outline.many or (len(mention.letters) > 1 and is_last)
    backed = claim.verdict or (outline.truth and is_last and context.suggested and not mention.flaw)
    drawn_last = backed and context.concludes and not context.added
    return "conclusion" if drawn_last and sums_up else None


def _is_about_one_of_many(claim: Claim) -> bool:
    """In multiple choice, "C is the correct answer" is a verdict on C, and drops no other."""
    context = claim.context
    return len(claim.letters) == 1 and context.affirmed and not context.announced


def _opening(outline: Outline) -> Pick | None:
    """A reply that starts with its answer."""
    claims, start = outline.claims, 0
    if outline.truth and len(claims) > 1 and len(claims[0].letters) > 1:
        claims, start = claims[1:], claims[0].at + 1  # An echo of "True or False:".
    if not (claims and cues.PREAMBLE.fullmatch(outline.text, start, claims[0].at)):
        return None
    first = claims[0]
    if first.context.marked or not _is_given(first, outline) or walks_through(first.items, outline):
        return None
    pick = with_company("opening", first, outline)
    if is_echo(pick.claims, outline):
        return None
    if not pick.claims:
        return pick
    chosen = pick.letters
    rivals = [claim for claim in claims if not claim.letters <= chosen]
    rivals = [c for c in rivals if not c.context.declares and c.context.reservations < 2]
    if outline.truth:
        # A second "No, ..." opens its sentence as firmly as the first "Yes, ..." did.
        again = any(c.context.starts_sentence and c.context.after[:1] == "," for c in rivals)
        doubled = again and first.context.after[:1] == "," and _is_yes_or_no(first, outline)
        return Pick("contradiction") if doubled or _turns_at_once(first, rivals) else pick
    asserted = [
        rival for rival in rivals if rival.context.suggested or first.context.after[:1] == ":"
    ]
    if not outline.many and _turns_at_once(first, asserted):
        return Pick("contradiction")
    called_right = (rival for rival in rivals if rival.verdict and rival.mention.lettered)
    if any(not (outline.many and rival.context.added) for rival in called_right):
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
    labelled = second.mention.labelled or second.context.after[:1] == ":"
    is_item = labelled and second.context.starts_sentence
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
    return turns or bool(RECONSIDERS.search(claim.context.before))
