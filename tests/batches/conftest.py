import pytest
from batch_service import BatchService
from service import KEY

from videoaesbench.models.endpoint import SERVICES


@pytest.fixture
def service(service, monkeypatch):
    """With batches, and with each vendor's own address pointed here by its SDK's variable."""
    server = BatchService()
    for name, each in SERVICES.items():
        monkeypatch.setenv(each.url_variable, server.spec(name).partition("@")[2])
        monkeypatch.setenv(each.key_variables[-1], KEY)
    for name in ("FIRST_POLL_SECONDS", "LONGEST_POLL_SECONDS", "LISTING_SECONDS"):
        monkeypatch.setattr(f"videoaesbench.runs.batches.open_batches.{name}", 0.01)
    yield server
    server.close()


@pytest.fixture(params=list(SERVICES))
def model(request):
    return f"{request.param}:model"


@pytest.fixture
def leave(service):
    """Runs something until its batches are waited for, and then presses Ctrl-C."""

    def until_waiting(function, *arguments, **options):
        def interrupt(self):
            raise KeyboardInterrupt

        service.paused = True
        with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr("videoaesbench.runs.batches.open_batches.OpenBatches.pause", interrupt)
            function(*arguments, batch=True, **options)
        service.paused = False

    return until_waiting
