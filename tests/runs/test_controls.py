import re

import pytest
from support import OPTIONS, by_id

from videoaesbench import InputError, evaluate


def requests_under(data, **options):
    requests = []
    evaluate(data, lambda request: requests.append(request) or "A", limit=1, **options)
    return requests


def test_blind_sends_no_frames_and_needs_no_videos(data):
    (data.parent / "v0.mp4").unlink()

    (request,) = requests_under(data, control="blind")

    assert request.frames == []
    assert "Question <0>?" in request.text


def test_one_frame_is_the_middle_one_of_the_full_run(data):
    (full,), (one,) = requests_under(data), requests_under(data, control="one-frame")

    assert one.frames == [full.frames[8]]


def test_shuffled_hides_the_order_and_the_times(data):
    (full,), (mixed,) = requests_under(data), requests_under(data, control="shuffled")
    in_order, shuffled = ([frame.jpeg for frame in r.frames] for r in (full, mixed))

    assert shuffled != in_order
    assert sorted(shuffled) == sorted(in_order)
    assert not re.search(r"\d\.\d", mixed.text)
    assert {frame.time for frame in mixed.frames} == {0}
    assert requests_under(data, control="shuffled")[0] == mixed
    assert requests_under(data, control="shuffled", seed=1)[0] != mixed


def test_rotated_is_right_only_if_every_rotation_is(data):
    def knows(request):
        return re.search(rf"(\w)\. {OPTIONS[0]}", request.prompt)[1]

    lucky = evaluate(data, lambda request: "A", control="rotated", limit=3)
    knowing = evaluate(data, knows, control="rotated", limit=1)

    assert by_id(lucky)["q0"].score == 0
    assert [grade.score for grade in by_id(lucky)["q0"].rotations] == [1, 0, 0, 0]
    assert knowing.accuracy == 100


def test_one_failed_rotation_leaves_the_question_unscored(data):
    def breaks_once(request):
        return 1 / 0 if "A. Flat" in request.prompt else "A"

    assert evaluate(data, breaks_once, control="rotated", limit=1).grades[0].score is None


def test_a_pair_of_videos_is_shown_one_after_the_other(data):
    data.write_text(data.read_text().replace('"v0.mp4"', '["v0.mp4", "v1.mp4"]'))

    (request,) = requests_under(data)

    assert len({frame.jpeg for frame in request.frames}) == 32
    assert "Video 2 of 2" in request.text


def test_prompts_come_from_a_file_and_cannot_show_the_key(data, tmp_path):
    prompts = tmp_path / "prompts.toml"
    prompts.write_text("single_choice = 'Pick as {\"a\": 1}: {question} {options}'")
    assert requests_under(data, prompts=prompts)[0].prompt.startswith('Pick as {"a": 1}: Question')

    prompts.write_text('open_ended = "{question} {reference}"')
    with pytest.raises(InputError, match=r"prompts.toml: open_ended has \{reference\}"):
        requests_under(data, prompts=prompts)
