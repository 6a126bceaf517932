from datetime import UTC, datetime, timedelta

from service import plainly

from videoaesbench import evaluate


def test_each_content_is_uploaded_once_across_questions_and_runs(data, service):
    (data.parent / "v1.mp4").write_bytes((data.parent / "v0.mp4").read_bytes())

    first = evaluate(data, service.spec("gemini"), native_video=True, fps=2)
    second = evaluate(data, service.spec("gemini", "other"), native_video=True)

    assert first.complete
    assert second.complete
    assert len(service.uploads) == len(set(service.uploads)) == 3
    assert service.seen[0].body["contents"][0]["parts"][1]["videoMetadata"] == {"fps": 2}


def test_a_file_that_has_expired_or_soon_will_is_uploaded_again(data, service):
    evaluate(data, service.spec("gemini"), native_video=True, limit=2)
    del service.files["files/1"]
    soon = datetime.now(UTC) + timedelta(minutes=5)
    service.files["files/2"]["expirationTime"] = soon.isoformat()

    assert evaluate(data, service.spec("gemini", "other"), native_video=True, limit=2).complete
    assert len(service.uploads) == 4


def test_a_file_that_vanishes_during_a_run_is_uploaded_again(data, service):
    service.behave = lambda seen: (service.files.clear(), plainly(seen))[1]

    result = evaluate(
        data, service.spec("gemini"), native_video=True, where="video=v0.mp4", concurrency=1
    )

    assert result.complete
    assert len(service.uploads) == 2
