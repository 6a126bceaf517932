"""Vertex and Bedrock, through their SDKs' clients, with made-up credentials."""

import json
import os
import socket

import pytest
from service import Fail

from videoaesbench import InputError, evaluate


@pytest.fixture(scope="module")
def private_key():
    from cryptography.hazmat.primitives import serialization as form
    from cryptography.hazmat.primitives.asymmetric import rsa

    key = rsa.generate_private_key(65537, 2048)
    return key.private_bytes(form.Encoding.PEM, form.PrivateFormat.PKCS8, form.NoEncryption())


@pytest.fixture(autouse=True)
def clouds(service, private_key, tmp_path, monkeypatch):
    """Every address is the loopback service's, and no other host can be looked up."""
    look_up = socket.getaddrinfo

    def only_loopback(host, *others, **options):
        assert host == "127.0.0.1"
        return look_up(host, *others, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    account = {
        "type": "service_account",
        "client_email": "test@example.org",
        "private_key": private_key.decode(),
        "token_uri": f"{service.url}/token",
    }
    (tmp_path / "account.json").write_text(json.dumps(account))
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in {
        "GOOGLE_APPLICATION_CREDENTIALS": str(tmp_path / "account.json"),
        "GOOGLE_CLOUD_PROJECT": "mine",
        "GOOGLE_CLOUD_LOCATION": "europe-west4",
        "GOOGLE_VERTEX_BASE_URL": service.url,
        "ANTHROPIC_VERTEX_PROJECT_ID": "mine",
        "CLOUD_ML_REGION": "europe-west4",
        "ANTHROPIC_VERTEX_BASE_URL": f"{service.url}/v1",
        "AWS_REGION": "eu-west-1",
        "AWS_ACCESS_KEY_ID": "MADEUP",
        "AWS_SECRET_ACCESS_KEY": "made-up-secret",
        "AWS_EC2_METADATA_DISABLED": "true",
        "ANTHROPIC_BEDROCK_BASE_URL": service.url,
    }.items():
        monkeypatch.setenv(name, value)


PLACE = "projects/mine/locations/europe-west4/publishers"


@pytest.mark.parametrize(
    ("spec", "path", "login"),
    [
        ("vertex:gemini-3.8-flash", f"{PLACE}/google/models/gemini-3.8-flash:", "made-up-token"),
        ("gemini:gemini-3.8-flash", f"{PLACE}/google/models/gemini-3.8-flash:", "made-up-token"),
        ("vertex:claude-opus-5", f"{PLACE}/anthropic/models/claude-opus-5:", "made-up-token"),
        ("bedrock:us.anthropic.claude-opus-5", "/model/us.anthropic.claude-opus-5/", "MADEUP/"),
    ],
    ids=["gemini", "gemini by variable", "anthropic on vertex", "anthropic on bedrock"],
)
def test_a_cloud_is_reached_by_its_usual_variables(data, service, monkeypatch, spec, path, login):
    monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")

    result = evaluate(data, spec, limit=1)

    (seen,) = service.seen
    assert result.grades[0].score == 1
    assert result.summary["usage"]["cost"] > 0
    assert len(seen.images) == 16
    assert path in seen.path
    assert login in seen.headers["authorization"]


def test_gemini_on_vertex_gets_a_video_inline(data, service):
    assert evaluate(data, "vertex:gemini-3.8-flash", limit=1, native_video=True).complete
    assert service.seen[0].videos == [(data.parent / "v0.mp4").read_bytes()]


@pytest.mark.parametrize("name", ["gemini-3.8-flash", "claude-opus-5"], ids=["gemini", "anthropic"])
def test_credentials_that_cannot_be_read_are_named(data, service, tmp_path, name):
    (tmp_path / "account.json").write_text("{")

    with pytest.raises(InputError, match="GOOGLE_APPLICATION_CREDENTIALS"):
        evaluate(data, f"vertex:{name}", limit=1)
    assert not service.seen


def test_anthropic_on_bedrock_names_a_refused_login(data, service):
    service.behave = service.identify = lambda seen: Fail(403, "The security token is invalid")

    with pytest.raises(InputError, match="AWS credentials"):
        evaluate(data, "bedrock:us.anthropic.claude-opus-5", limit=1)


def test_anthropic_on_vertex_names_a_missing_region(data, monkeypatch):
    monkeypatch.delenv("CLOUD_ML_REGION")

    with pytest.raises(InputError, match="CLOUD_ML_REGION"):
        evaluate(data, "vertex:claude-opus-5", limit=1)
