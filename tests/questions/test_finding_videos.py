import io
import tarfile
import zipfile

import pytest
from hub_server import serve_hub, zipped

from videoaesbench.errors import InputError
from videoaesbench.questions.describe import describe
from videoaesbench.questions.open import open_set

ROW = b'{"video": "a", "question": "Dark?", "answer": "Yes"}\n'


@pytest.fixture
def asking(load):
    def asking(*names, **options):
        rows = [{"video": name, "question": "Dark?", "answer": "No"} for name in names]
        return load(rows, "set/questions.jsonl", **options)

    return asking


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with serve_hub() as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hf"))
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY", True)
        yield server


@pytest.mark.parametrize(
    "name",
    [
        "é.1.mp4",
        "e\u0301.1",
        "É.1.MP4",
        "ugc/é.1.mp4",
        "/home/li/videos/é.1.mp4",
        "D:\\ugc\\é.1.mp4",
    ],
)
def test_a_name_as_files_give_it(asking, save, name):
    video = save("video", "set/all/ugc/é.1.mp4")
    for litter in ("__MACOSX/ugc/é.1.mp4", "all/ugc/._é.1.mp4", "all/é.1.json"):
        save("litter", f"set/{litter}")
    assert asking(name).locate(name) == video


def test_two_candidates_are_an_error_unless_the_folder_decides(asking, save):
    ugc, _ = save("1", "set/ugc/a.mp4"), save("2", "set/aigc/a.mp4")
    save("3", "set/b.mp4"), save("4", "set/b.mkv")
    found = asking("a.mp4", "b", "/data/ugc/a.mp4")
    assert found.locate("/data/ugc/a.mp4") == ugc
    for name in ("a.mp4", "b"):
        with pytest.raises(InputError, match=r"fits .*, "):
            found.locate(name)


def test_a_namesake_never_stands_in_for_a_missing_video(asking, save):
    save("1", "set/aigc/a.mp4"), save("2", "set/ugc/other.mp4"), save("3", "set/b.mp4")
    found = asking("ugc/a.mp4", "low/b.mp4", "high/b.mp4")
    for question in found:
        with pytest.raises(InputError, match="can't find"):
            found.locate(question.videos[0])


@pytest.mark.parametrize("name", ["", ".", "x" * 5000, "a\0b", "ugc"], ids=len)
def test_a_name_that_is_no_file(asking, save, name):
    save("1", "set/ugc/a.mp4")
    with pytest.raises(InputError, match="can't find"):
        asking("a").locate(name)


def test_a_local_file_may_point_anywhere(asking, save):
    video, copy = save("1", "elsewhere/a.mp4"), save("2", "copies/a.mp4")
    for name in ("../elsewhere/a.mp4", str(video)):
        assert asking(name).locate(name).resolve() == video
        assert asking(name, videos=copy.parent).locate(name) == copy


def test_a_zip_is_unpacked_once_and_again_when_it_changes(asking, save):
    archive = save(zipped({"all/a.mp4": "old", "__MACOSX/all/a.mp4": ""}), "videos.zip")
    first = asking("a", videos=archive).locate("a")
    first.write_text("seen")
    assert asking("a", videos=archive).locate("a").read_text() == "seen"
    save(zipped({"all/a.mp4": "new"}), "videos.zip")
    assert asking("a", videos=archive).locate("a").read_text() == "new"


def test_a_zip_stays_inside_its_folder(asking, save, tmp_path, cache):
    secret = save("secret", "secret.mp4")
    link = zipfile.ZipInfo("link.mp4")
    link.external_attr = 0o120777 << 16
    hostile = ["../out.mp4", "a/../../out.mp4", "..\\out.mp4", "C:/out.mp4", f"{tmp_path}/out.mp4"]
    files = dict.fromkeys(hostile, "x") | {link: str(secret), "a.mp4": "video"}
    found = asking("a", videos=save(zipped(files), "videos.zip"))
    assert found.locate("a").read_text() == "video"
    assert [path.name for path in cache.rglob("*.mp4")] == ["a.mp4"]
    assert not list(tmp_path.rglob("out.mp4"))
    (found.locate("a").parent / "planted.mp4").symlink_to(secret)
    for name in (str(secret), "../" * 20 + str(secret), "link.mp4", "planted.mp4", "planted"):
        with pytest.raises(InputError):
            found.locate(name)


def test_a_damaged_zip_leaves_nothing_behind(asking, save, cache):
    whole = zipped({"a.mp4": "video", "b.mp4": "other"})
    for content in (whole[:-30], whole.replace(b"other", b"OTHER")):
        with pytest.raises(InputError, match=r"can't unpack .*videos\.zip"):
            asking("a", videos=save(content, "videos.zip"))
    assert not list(cache.rglob("*.mp4"))


def test_a_zip_that_claims_a_huge_size_is_refused(asking, tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w") as archive:
        archive.writestr("a.mp4", "x")
        archive.getinfo("a.mp4").file_size = 10**9
    with pytest.raises(InputError, match="would grow"):
        asking("a", videos=tmp_path / "bomb.zip")


def test_a_tar(asking, save):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        tar.add(save("video", "a.mp4"), "./video/a.mp4")
    assert asking("a", videos=save(buffer.getvalue(), "v.tar")).locate("a").read_text() == "video"


def test_the_official_set_downloads_once_and_then_works_offline(hub):
    archive = zipped({"final_video_released/a.mp4": "video"})
    files = {"README.md": b"#", "videoaesbench_qa.jsonl": ROW, "final_video_released.zip": archive}
    commit = hub.publish("chris-123/VideoAesBench", files)
    open_set(None, need_videos=False)
    assert hub.downloads == ["videoaesbench_qa.jsonl"]
    open_set(None), open_set(None)
    assert hub.downloads == ["videoaesbench_qa.jsonl", "final_video_released.zip"]
    hub.shutdown(), hub.server_close()
    found = open_set(None)
    assert (found.official, found.revision, found.name) == (True, commit, "VideoAesBench")
    assert found.origin == "hf:chris-123/VideoAesBench"
    assert found.locate("a").read_text() == "video"
    assert {"name": "true_false", "ours": 1, "paper": 385} in describe(found)["paper"]
    with pytest.raises(InputError, match="can't download other/set"):
        open_set("hf:other/set")


def test_revisions(hub):
    old = hub.publish("lab/set", {"data/test.jsonl": ROW, "videos/a.mp4": b"old", "b.mp4": b"b"})
    assert open_set("hf:lab/set").locate("../videos/a.mp4").read_text() == "old"
    new = hub.publish("lab/set", {"data/test.jsonl": ROW * 2, "videos/a.mp4": b"new"})
    latest, pinned = open_set("hf:lab/set"), open_set(f"hf:lab/set@{old}")
    assert (len(latest), latest.revision, latest.locate("a").read_text()) == (2, new, "new")
    assert (len(pinned), pinned.official, pinned.locate("a").read_text()) == (1, False, "old")


def test_a_downloaded_set_stays_inside_its_folder(hub, save, cache):
    secret = save("secret", "secret.mp4")
    hub.publish("lab/set", {"q.jsonl": ROW, "../../out.mp4": b"x"})
    for videos in (None, save("video", "mine/a.mp4").parent):
        found = open_set("hf:lab/set", videos=videos)
        for name in (str(secret), "../secret.mp4", "../" * 20 + str(secret)):
            with pytest.raises(InputError):
                found.locate(name)
    assert not list(cache.rglob("out.mp4"))


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("hf:lab", "should be hf:OWNER/NAME"),
        ("hf:lab/none", "no data set lab/none"),
        ("hf:lab/set@v9", "no such revision"),
        ("hf:lab/set", "name the question file.*a.jsonl, b.jsonl"),
    ],
)
def test_what_the_hub_cannot_give(hub, spec, cause):
    hub.publish("lab/set", {"a.jsonl": ROW, "b.jsonl": ROW * 2})
    with pytest.raises(InputError, match=cause):
        open_set(spec)
    assert len(open_set("hf:lab/set/b.jsonl")) == 2


def test_the_hubs_own_addresses(hub):
    hub.publish("lab/set", {"a/q.jsonl": ROW, "b.jsonl": ROW * 2})
    hub.publish("lab/set", {"a/q.jsonl": ROW * 3}, branch="v1.0")
    counts = {
        "hf://datasets/lab/set@main/a/q.jsonl": 1,
        "hf://datasets/lab/set@v1.0/a/q.jsonl": 3,
        "hf://datasets/lab/set@v1.0/a": 3,
        "hf://datasets/lab/set/b.jsonl": 2,
        "hf:lab/set/a/q.jsonl@v1.0": 3,
        "hf:lab/set@v1.0": 3,
        "hf:lab/set/a": 1,
    }
    assert {spec: len(open_set(spec)) for spec in counts} == counts
    assert open_set("hf://datasets/lab/set@main/a/q.jsonl").origin == "hf:lab/set/a/q.jsonl@main"


def test_shards_are_one_set(hub, save):
    def shard(*texts):
        rows = [{"video": "a", "question": text, "answer": "Yes"} for text in texts]
        return save(rows, "shard.parquet").read_bytes()

    files = {"data/test-00001-of-00002.parquet": shard("R", ""), "data/train.parquet": shard("T")}
    hub.publish("lab/set", files)
    with pytest.raises(InputError, match="1 of 2 shards"):
        open_set("hf:lab/set")
    hub.publish("lab/set", files | {"data/test-00000-of-00002.parquet": shard("P", "Q")})
    for spec in ("hf:lab/set", "hf:lab/set/data/test-*.parquet"):
        found = open_set(spec)
        assert [(q.id, q.question) for q in found] == [("1", "P"), ("2", "Q"), ("3", "R")]
        assert "row 2 of test-00001-of-00002.parquet" in found.problems[0]
    hub.publish("lab/set", {"part-10.parquet": shard("Q"), "part-9.parquet": shard("P")})
    assert [q.question for q in open_set("hf:lab/set")] == ["P", "Q"]


def test_a_busy_hub_is_asked_again(hub):
    hub.publish("lab/set", {"q.jsonl": ROW})
    hub.refusals["listing"] = [429, 503]
    assert len(open_set("hf:lab/set")) == 1


@pytest.mark.parametrize("step", ["listing", "file"])
def test_a_token_without_access(hub, step):
    hub.publish("lab/set", {"q.jsonl": ROW})
    hub.refusals[step] = [403] * 5
    with pytest.raises(InputError, match="refused your token for lab/set"):
        open_set("hf:lab/set")


def split(data, names):
    size = -(-len(data) // len(names))
    return {name: data[n * size : (n + 1) * size] for n, name in enumerate(names)}


@pytest.mark.parametrize(
    "names",
    [
        ["v.zip.001", "v.zip.002", "v.zip.003"],
        ["v.zip.part9", "v.zip.part10", "v.zip.part11"],
        ["v.tar.part.az", "v.tar.part.ba", "v.tar.part.bb"],
        ["videos_part_aa", "videos_part_ab", "videos_part_ac"],
        ["zipped_clips.part1", "zipped_clips.part2", "zipped_clips.part3"],
        ["v.tar.gz.aa", "v.tar.gz.ab", "v.tar.gz.ac"],
    ],
)
def test_an_archive_in_pieces(hub, asking, save, names):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz" if "gz" in names[0] else "w") as tar:
        tar.add(save("video", "a.mp4"), "a.mp4")
    pieces = split(zipped({"a.mp4": "video"}) if "zip" in names[0] else buffer.getvalue(), names)
    hub.publish("lab/set", {"q.jsonl": ROW} | pieces)
    assert open_set("hf:lab/set").locate("a").read_text() == "video"
    paths = [save(content, f"pieces/{name}") for name, content in pieces.items()]
    assert asking("a", videos=paths[0]).locate("a").read_text() == "video"
    paths[1].unlink()
    with pytest.raises(InputError, match="a piece is missing"):
        asking("a", videos=paths[0])


@pytest.mark.parametrize("name", ["v.z01", "v.7z.001", "v.part1.rar"])
def test_an_archive_that_we_cannot_unpack_is_named_before_its_download(hub, save, name):
    hub.publish("lab/set", {"q.jsonl": ROW, name: b"x", "v.zip": b"x"})
    with pytest.raises(InputError, match=f"can't unpack '{name}'.*--videos"):
        open_set("hf:lab/set")
    assert hub.downloads == ["q.jsonl"]
    assert open_set("hf:lab/set", videos=save("video", "mine/a.mp4").parent).locate("a")
