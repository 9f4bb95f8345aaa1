import os

import pytest
from hypothesis import settings

from tests.support.web import Web

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def clean_surroundings(tmp_path, tmp_path_factory, monkeypatch):
    """Each test runs in an empty folder, and sees nothing of the user's settings, caches or proxies."""
    for name in list(os.environ):
        if name.startswith(("MENDLINK_", "GITHUB_")) or name.lower().endswith("_proxy") or "COLOR" in name:
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write(tmp_path):
    """Write {relative path: text or bytes} into the working folder."""

    def write(files):
        for name, content in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    return write


@pytest.fixture
def web():
    hosts = Web()
    yield hosts
    hosts.close()
