"""Keys are true of the clip that is planned, and can't be guessed from the words."""

from collections import Counter, defaultdict
from itertools import combinations

import pytest

from videoaesbench.errors import InputError
from videoaesbench.probes.edits import EDITS, Change, distinct, edits_named
from videoaesbench.probes.plan import Planner
from videoaesbench.probes.visibility import Visible
from videoaesbench.questions.counterbalance import Counterbalancer
from videoaesbench.questions.question import LETTERS

CLAIMS = {str(Change(edit, 0, up)): (edit, up) for edit in EDITS.values() for up in (True, False)}
CHANCE = {"true_false": 1 / 2, "single_choice": 1 / 4, "multiple_choice": 1 / 11}


def plan(count, names=None, seed=0):
    seen = {edit: Visible(edit.ladder, edit.ladder[2]) for edit in edits_named(names)}
    probes = Planner(Counterbalancer(str(seed))).plan(seen, count)
    return [(probe, probe.question("id", "clip.mp4", "source.mp4")) for probe in probes]


@pytest.fixture(scope="module")
def many():
    return plan(12_000)


def closed(planned, kind):
    return [question for _, question in planned if question.type == kind]


def holds(text, probe):
    made = {(change.edit, change.up) for change in probe.changes}
    if "Nothing changes" in text:
        return not made
    for edit in EDITS.values():
        if f"the {edit.quality} is the same" in text:
            assert all(other == edit or distinct(edit, other) for other, _ in made)
            return all(other != edit for other, _ in made)
    ((edit, up),) = (claim for words, claim in CLAIMS.items() if words in text.lower())
    assert all(other == edit or distinct(edit, other) for other, _ in made)
    return (edit, up) in made


@pytest.mark.parametrize("names", [None, ["focus"], ["exposure", "key"], ["tilt", "framing"]])
def test_keys_are_true_and_distractors_false(names):
    for probe, question in plan(400, names):
        assert {change.edit.name for change in probe.changes} <= set(names or EDITS)
        assert all(distinct(a.edit, b.edit) for a, b in combinations(probe.changes, 2))
        if question.options:
            true = [holds(option, probe) for option in question.options]
            assert question.answer == tuple(LETTERS[i] for i, held in enumerate(true) if held)
        elif question.closed:
            assert question.answer is holds(question.question, probe)
        else:
            assert holds(question.answer, probe)


def test_rows_carry_what_the_curves_need(many):
    cells = set()
    for probe, question in many[:1000]:
        row = question.to_row()
        assert row["dimension"] == EDITS[row["asks_about"]].dimension
        if len(probe.changes) > 1:
            assert row["edit"] == "combined" and "strength" not in row
        elif probe.changes:
            assert row["edit"] == row["asks_about"] and row["unit"] == EDITS[row["edit"]].unit
            cells.add((row["edit"], row["strength"]))
        else:
            assert (row["edit"], row["strength"]) == ("none", 0)
    assert cells == {(name, rung) for name, edit in EDITS.items() for rung in edit.ladder}


@pytest.mark.parametrize("seed", range(5))
def test_a_small_set_is_balanced(seed):
    assert len({question.type for _, question in plan(4, seed=seed)}) == 4
    planned = plan(100, seed=seed)
    assert abs(sum(question.answer for question in closed(planned, "true_false")) - 25) <= 2
    letters = Counter(question.answer for question in closed(planned, "single_choice"))
    assert len(letters) == 4 and max(letters.values()) - min(letters.values()) <= 2
    assert 8 <= sum(not probe.changes for probe, _ in planned) <= 20


def key_in_words(question):
    if not question.options:
        return question.answer
    return frozenset(question.options[LETTERS.index(letter)] for letter in question.answer)


def test_a_blind_model_that_has_studied_another_set_scores_chance(many):
    def words(question):
        return question.type, question.question, frozenset(question.options)

    studied = defaultdict(Counter)
    for _, question in plan(12_000, seed=1):
        studied[words(question)][key_in_words(question)] += 1
    for kind, chance in CHANCE.items():
        hits = [
            key_in_words(question) == studied[words(question)].most_common(1)[0][0]
            for question in closed(many, kind)
            if words(question) in studied
        ]
        assert len(hits) > 1000
        assert sum(hits) / len(hits) == pytest.approx(chance, abs=0.025)


def test_within_an_edit_and_strength_no_letter_or_statement_is_favoured(many):
    letters, truths = defaultdict(Counter), defaultdict(Counter)
    for _, question in many:
        if not question.extra.get("strength"):
            continue
        cell = question.extra["edit"], question.extra["strength"]
        if question.type == "single_choice":
            assert "Nothing changes" not in question.options
            letters[cell][question.answer] += 1
        elif question.type == "true_false":
            truths[cell][question.question, question.answer] += 1
    for counts in (*letters.values(), *truths.values()):
        assert len(counts) == 4 and max(counts.values()) - min(counts.values()) <= 1


def test_saying_true_to_everything_fails_half_of_the_unchanged_clips(many):
    keys = [q.answer for q in closed(many, "true_false") if q.extra["edit"] == "none"]
    assert sum(keys) / len(keys) == pytest.approx(0.5, abs=0.01)


def test_edit_names():
    assert edits_named(["Tilt", "white-balance", "tilt"]) == [EDITS["white_balance"], EDITS["tilt"]]
    with pytest.raises(InputError, match=r"'sepia'.*exposure"):
        edits_named(["sepia"])
