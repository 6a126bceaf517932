"""A key goes only where it was meant to, and is never stored or printed."""

import html
import json
from urllib.parse import quote

import pytest
from service import KEY, Fail, Say, Service, plainly
from support import everything_in, run_command

from videoaesbench import evaluate
from videoaesbench.models.secrets import redact_fields

ODD_KEY = 'head0/1+2="3&4\\tail5'


def test_a_named_key_replaces_the_vendors_at_the_address_in_its_variable(
    data, service, model, monkeypatch
):
    monkeypatch.setenv("MINE", "my-own-key-0123456789")

    assert evaluate(data, model, limit=1, key_env="MINE").complete

    assert "my-own-key" in str(service.seen[0].headers)
    assert KEY not in str([seen.headers for seen in service.seen + service.probes])


@pytest.mark.parametrize(
    ("spec", "server"),
    [
        ("openai:m@https://me:pw@Example.org/v1", "https://example.org:443"),
        ("gemini:m@http://[::1]:8000", "http://[::1]:8000"),
        ("openai:gpt-5.2", None),
        ("vertex:claude-opus-5", None),
    ],
)
def test_a_model_says_where_a_named_key_would_go(opened, spec, server):
    assert opened(spec).server == server


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_proxy_never_sees_a_call_to_this_machine(data, service, vendor, host, monkeypatch):
    proxy = Service()
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, proxy.url)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)

    result = evaluate(data, service.spec(vendor).replace("127.0.0.1", host), limit=1)

    proxy.close()
    assert result.complete
    assert not proxy.seen + proxy.probes + proxy.measured


@pytest.mark.parametrize(
    "escape",
    [
        lambda key: json.dumps(key).replace("/", "\\/").replace("&", "\\u0026"),
        lambda key: json.dumps(json.dumps(key)),
        lambda key: quote(key, safe=""),
        lambda key: quote(key).lower(),
        html.escape,
    ],
)
def test_a_key_that_a_server_echoes_is_masked(data, service, monkeypatch, escape):
    monkeypatch.setenv("MINE", ODD_KEY)
    echo = escape(ODD_KEY)
    say = Say(f"A ({echo})", reasoning=echo, model=echo, fingerprint=ODD_KEY)
    service.behave = lambda seen: Fail(400, f"bad {echo}") if "<0>" in seen.text else say
    service.identify = lambda seen: say
    service.listed = [{"id": "model", "root": echo}]

    done = run_command("run", data, "--model", service.spec(), "--key-env", "MINE", "--limit", 2)

    shown = done.output + everything_in("runs")
    assert "bad" in shown
    assert "head0" not in shown
    assert "tail5" not in shown


def test_a_secret_among_extra_fields_is_sent_but_never_shown(data, service):
    names = ["accessToken", "x-auth", "X-Api-Key", "clientSecret", "auth_header", "passwd"]
    extra = {"gateway": {name: f"hunter2-{n}" for n, name in enumerate(names)}}
    extra["gateway"]["pin_key"] = 9081726354
    service.behave = lambda seen: (
        Fail(400, f"bad {list(seen.body['gateway'].values())}")
        if "<0>" in seen.text
        else plainly(seen)
    )

    done = run_command("run", data, "--model", service.spec(), "--extra", json.dumps(extra))

    assert service.seen[0].body["gateway"] == extra["gateway"]
    assert "hunter2" not in done.output + everything_in("runs")
    assert "9081726354" not in done.output + everything_in("runs")


def test_ordinary_fields_stay_readable():
    fields = {"max_tokens": 5, "stop_token_ids": [2], "author": "me", "top_k": 3, "eos_token": "x"}

    assert redact_fields(fields) == fields


@pytest.mark.parametrize(
    "password",
    ["hun/ter2", "123/hunter2", "hun#ter2", "hun?ter2", "h@n/ter2", "12?ter2", "1/h?n=ter2"],
)
def test_a_password_that_breaks_its_url_is_refused_unshown(data, service, password):
    url = service.url.replace("://", f"://127.0.0.1:{password}@")

    done = run_command("run", data, "--model", f"openai:model@{url}/v1")

    assert done.exit_code == 2
    assert "%2F" in done.output
    assert "ter2" not in done.output + everything_in(".")
