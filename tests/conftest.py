import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.fence import loopback_fence
from tests.support.web import Web

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    folder = tempfile.TemporaryDirectory()
    config.add_cleanup(folder.cleanup)
    os.environ[loopback_fence.LOG] = os.path.join(folder.name, "escapes")
    os.environ["PYTHONPATH"] = str(Path(loopback_fence.__file__).parent)
    if "loopback_fence" not in sys.modules:  # A parallel worker has it already, as any child process does.
        loopback_fence.install()


@pytest.fixture(autouse=True)
def escapes():
    """Fails a test during which anything tried to leave loopback."""
    log = Path(os.environ[loopback_fence.LOG])
    yield log
    if log.exists():
        attempts = log.read_text()
        log.unlink()
        pytest.fail(f"tried to leave loopback:\n{attempts}")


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


@pytest.fixture(scope="session")
def wordpress_installation():
    from tests.support.wordpress import installed

    with installed() as installation:
        yield installation


@pytest.fixture
def wordpress(wordpress_installation, web):
    from tests.support.wordpress import Blog

    return Blog(wordpress_installation, web)


@pytest.fixture
def root(tmp_path, monkeypatch):
    """A certificate authority that is trusted."""
    from tests.support.tls import Certificate

    authority = Certificate("Root")
    (tmp_path / "root.pem").write_bytes(authority.pem)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "root.pem"))
    return authority


@pytest.fixture
def cli():
    """Runs the real command in its own process."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "mendlink", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
