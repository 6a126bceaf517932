"""Labels and scores as the field's sets, and people's own sheets, hold them."""

import json

import pytest

from videoaesbench import InputError
from videoaesbench.questions.ratings.labels import FIRST, SECOND, TIE, read_labels
from videoaesbench.questions.ratings.names import match_names, prompt_units
from videoaesbench.questions.ratings.scores import read_model_scores


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / ("sheet.csv" if isinstance(content, str) else "sheet.json")
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    return save


def opinions(labels):
    return {name: [tuple(each) for each in own] for name, own in labels.opinions.items()}


@pytest.mark.parametrize(
    "content",
    [
        "video_id,score\na,3.5\nb,4\n",
        "Our ratings\n\nClip;Rating (1-5);Duration\na;3,5;10\nb;4/5;12\nAverage;3,75;11\n",
        "video,MOS,std,notes\na,3.5,0.2,too dark\nb,Good,0.3,\nc,n/a,,\n",
        "video,aspect,value\na,Overall,3.5\nb,overall,4\n",
        [{"img_path": "a", "gt_score": "3.5"}, {"img_path": "b", "gt_score": 4}],
    ],
)
def test_one_score_for_each_video(saved, content):
    assert opinions(read_labels(saved(content))) == {"overall": [("a", "", 3.5), ("b", "", 4)]}


def test_a_column_for_each_dimension(saved):
    header = "video_id,composition,shotsize,lighting,visualtone,color,depthoffield"
    labels = read_labels(saved(f"{header}\na,1,2,3,4,5,6\n"))
    assert {name: own[0].score for name, own in labels.opinions.items()} == {
        "composition": 1,
        "shot_size": 2,
        "lighting": 3,
        "visual_tone": 4,
        "color": 5,
        "depth_of_field": 6,
    }


@pytest.mark.parametrize(
    ("content", "one", "other"),
    [
        ("video,rater,score\na,ann,3\nb,Ann,2\nA,bo,4\n", "ann", "bo"),
        ("video,Vi,Max,seed\na,3,4,1234\nb,2,,77\n", "Vi", "Max"),
        ("video,A,B\na,3,4\nb,2,-\n", "A", "B"),
        ("video,score_1,score_2,mean\na,3,4,3.5\nb,2,,2\n", "score_1", "score_2"),
    ],
)
def test_several_raters(saved, content, one, other):
    expected = [("a", one, 3), ("b", one, 2), ("a", other, 4)]
    assert opinions(read_labels(saved(content))) == {"overall": expected}


def test_columns_about_the_video_are_not_raters(saved):
    sheet = saved("video,static_quality,alignment\na,3,4\n")
    assert read_labels(sheet).criteria == ["static_quality", "alignment"]
    assert opinions(read_labels(sheet, {"score": "alignment"}))["overall"] == [("a", "", 4)]
    assert read_labels(saved("video,wow,fun\na,3,4\n"), rated=["wow"]).criteria == ["wow", "fun"]


def test_a_generator_column_tells_namesakes_apart(saved):
    labels = read_labels(saved("video,generator,score\n1.mp4,sora,3\n1.mp4,veo,5\n"))
    assert labels.videos == ["sora/1.mp4", "veo/1.mp4"]


@pytest.mark.parametrize(
    "content",
    [
        "video_a,video_b,preference\nx,y,A\ny,z,b\nx,z,tie\ny,x,\n",
        "path_A,path_B,prompt,VQ,MQ,TA,Overall\nx,y,p,B,B,B,A\ny,z,p,A,A,A,B\nx,z,p,A,A,A,same\n",
        "video_left,video_right,vote_type\nx,y,leftvote\ny,z,rightvote\nx,z,bothbad_vote\n",
        "video_a,video_b,winner\nx,y,x\ny,z,z\nx,z,=\n",
        {
            str(n): {"video_a": a, "video_b": b, "aspect": "aesthetic_quality", "preference": said}
            for n, (a, b, said) in enumerate(
                [("x", "y", "A is better"), ("y", "z", "B is better"), ("x", "z", "same good")]
            )
        },
    ],
)
def test_preferences(saved, content):
    votes = read_labels(saved(content)).votes["overall"]
    assert votes == [("x", "y", "", FIRST), ("y", "z", "", SECOND), ("x", "z", "", TIE)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("video,score\na,3\nb,3 or 4\n", "line 3: '3 or 4' in column 'score' is not a score"),
        ('video,score\na,3\nb,"1,234"\n', "line 3: '1,234'"),
        ("video,score\na,3\n,4\n", "line 3: 'video' must name one video"),
        ("video,score\na,3\nb,4,5\n", "line 3: it has more cells"),
        ("video,score,rating\na,3,4\n", "could each be the overall score"),
        ("video,ann,views\na,3,9000\n", "different scales"),
        ("video,notes\na,nice\n", "no column holds a score"),
        ("thing,score\na,3\n", "no column names the videos"),
        ("video_a,video_b,preference\nx,y,1\n", "line 2: '1' in column 'preference' is not A, B"),
    ],
)
def test_what_is_unclear_is_refused_with_its_place(saved, content, message):
    with pytest.raises(InputError, match=f"sheet.csv.*{message}"):
        read_labels(saved(content))


@pytest.mark.parametrize("name", ["mos", "gt_score", "Human score"])
def test_peoples_scores_in_a_models_table_are_not_the_models(saved, name):
    with pytest.raises(InputError, match="may hold people's scores"):
        read_model_scores(saved(f"video,{name},musiq\na,1,50\nb,2,40\n"), "m")
    alone = read_model_scores(saved(f"video,{name}\na,1\n"), "m")
    assert alone.scores == {"overall": {"a": 1}}


def test_a_vote_may_name_its_column(saved):
    rows = "Clip 1,Clip 2,Winner\na,b,Clip 2\na,c,clip 1\nb,c,About the same\n"
    votes = read_labels(saved(rows)).votes["overall"]
    assert [vote.choice for vote in votes] == [SECOND, FIRST, TIE]


def test_a_column_of_folders_tells_namesakes_apart(saved):
    assert read_labels(saved("folder,file,score\nx,a,1\ny,a,2\n")).videos == ["x/a", "y/a"]


def test_a_models_table_has_one_score_for_each_video(saved):
    table = read_model_scores(saved("video,gt_score,pred_score\na,1,-0.5\nb,2,\n"), "m")
    assert (table.videos, table.scores) == (["a", "b"], {"overall": {"a": -0.5}})
    with pytest.raises(InputError, match="line 3: 'a' has a second score"):
        read_model_scores(saved("video,score\na,1\na,2\n"), "m")


@pytest.mark.parametrize(
    ("wanted", "known", "matched"),
    [
        (["7", "clip.v2"], ["/d/7.mp4", "/d/clip.v2.mp4"], [0, 1]),
        (["C:\\data\\Sora\\1.MP4"], ["out/veo/1.mp4", "out/sora/1.mp4"], [1]),
        (["videos/1.mp4"], ["/home/mine/1.mp4"], [0]),
        (["1.mp4"], ["sora/1.mp4", "veo/1.mp4"], [None]),
        (["sora/1.mp4", "veo/1.mp4"], ["1.mp4"], [None, None]),
        (["sora/1.mp4"], ["veo/1.mp4"], [None]),
        (["a/videos/1.mp4", "b/videos/2.mp4"], ["a/videos/1.mp4", "a/videos/2.mp4"], [0, None]),
        (["1.gif", "11"], ["1.mp4"], [None, None]),
    ],
)
def test_a_name_matches_one_video_or_none(wanted, known, matched):
    expected = {name: known[at] for name, at in zip(wanted, matched, strict=True) if at is not None}
    assert match_names(wanted, known) == expected


def test_videos_share_a_prompt_by_its_column_their_names_or_their_folder():
    def units(videos, prompts=None):
        return list(prompt_units(videos, prompts or {}).values())

    assert units(["a", "b", "c"], {"a": "sea", "b": "sky", "c": "sea"}) == [0, 1, 0]
    assert units(["sora/1.mp4", "sora/2.mp4", "veo/1.gif"]) == [0, 1, 0]
    assert units(["1/sora.mp4", "1/veo.mp4", "2/veo.mp4", "3/veo.mp4"]) == [0, 0, 1, 2]
