import pytest
from service import KEY

from videoaesbench.models.base import Access, Generation
from videoaesbench.models.endpoint import SERVICES
from videoaesbench.models.registry import open_model


@pytest.fixture(params=list(SERVICES))
def vendor(request):
    return request.param


@pytest.fixture
def rerouted(service, monkeypatch):
    """Points each vendor's own service here, by its SDK's variable."""
    for name, each in SERVICES.items():
        monkeypatch.setenv(each.url_variable, service.spec(name).partition("@")[2])
        monkeypatch.setenv(each.key_variables[-1], KEY)


@pytest.fixture
def model(vendor, rerouted):
    """As users name the vendor's own service."""
    return f"{vendor}:model"


@pytest.fixture
def opened(service):
    """Opens a back end, for tests of what the engine relies on."""
    models = []

    def open_one(spec, **generation):
        models.append(open_model(spec, Generation(**generation), Access()))
        return models[-1]

    yield open_one
    for each in models:
        each.close()
