import pytest

from tests.support.databases import database_url, postgres_url  # noqa: F401
from tests.support.watching import Watch


@pytest.fixture
def watching(database_url):  # noqa: F811
    """Opens the service with other settings; all that it opens share one database."""
    opened = []

    def open_service(**settings):
        opened.append(Watch(database_url, **settings))
        return opened[-1]

    yield open_service
    for watch in opened:
        watch.service.close()


@pytest.fixture
def watch(watching):
    return watching()
